/* Ends a test program at its first surprise. */
#ifndef WAYS_CHECK_H
#define WAYS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == CL_SUCCESS)

#endif
