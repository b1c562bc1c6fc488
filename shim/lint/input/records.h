/* The file of launch records beside a source. No record is dropped without a message. */
#ifndef LINT_RECORDS_H
#define LINT_RECORDS_H

#include "base/util.h"

#include <jansson.h>

/* Of one kernel, if they are all different. The library records at most 257. */
enum { MAX_LAUNCHES = 500 };

struct records {
    char *path;
    /* For each kernel's name, an object whose values are its distinct records. Each has a further
     * field "line". */
    json_t *by_kernel;
    json_t *warned;  /* the warnings that have been given, as keys */
    bool incomplete; /* a record was not valid */
};

/* Returns false, once the reason is on stderr, if the source is not to be checked. Either way,
 * `records` must be freed. */
bool records_read(struct records *records, const char *source);
void records_free(struct records *records);

/* Both take `message` over. A warning is given only for the first line that it applies to. */
void records_warn(struct records *records, unsigned line, char *message);
void records_reject(struct records *records, unsigned line, char *message);

#endif
