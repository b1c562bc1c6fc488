/* Functions that a program looks up by address. Call these unlocked. */
#ifndef CLAUTOFLUSH_EXTENSION_H
#define CLAUTOFLUSH_EXTENSION_H

#include "driver.h"

/* The program holds a clEnqueue* that we do not wrap, so it may have events that we never saw. */
extern HIDDEN atomic_bool extension_unknown;

/* The table to make an extension call through. With no driver (an invalid handle), it is that of
 * a driver which has the function, and can say what is wrong. */
const union api *extension_api(const struct driver *driver, enum api_call call);

/* Makes records for such events, by asking the driver for their queues. */
void extension_adopt_unknown(cl_uint count, const cl_event *events);

static inline void extension_adopt(cl_uint count, const cl_event *events)
{
    if (PEEK(extension_unknown))
        extension_adopt_unknown(count, events);
}

#endif
