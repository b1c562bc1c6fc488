/* Each queue's kernel launches that are not known to have ended.
 *
 * A launch takes its turn in a ring, if the launch that had that place is known to have ended. So
 * the ring keeps the oldest ones whole. Any other launch is only counted, under its kernel.
 *
 * Both are written without the lock. Where threads share a queue, a count may therefore be too low
 * or a record may mix two launches, and so nothing is ever read through their pointers. */
#ifndef CLAUTOFLUSH_HANGS_LAUNCHES_H
#define CLAUTOFLUSH_HANGS_LAUNCHES_H

#include "model/need.h"

#define LAUNCHES_KEPT 64
#define COUNTER_BITS 10
#define COUNTER_PROBES                                                                             \
    32 /* A kernel's counter lies in its home slot or in one of the next few.                      \
        */

struct kept_launch {
    _Atomic position pos;
    _Atomic uintptr_t tag; /* See kernels/tags.h. */
    _Atomic call_site site;
    _Atomic cl_uint dims;
    _Atomic size_t global[3], local[3]; /* The first is 0 where the program gave none. */
};

/* It starts again whenever all that it has counted is known to have ended. */
struct launch_counter {
    _Atomic uintptr_t tag;
    _Atomic position first, last;
    _Atomic uint64_t count;
    _Atomic call_site site; /* of the first */
};

struct launches {
    struct kept_launch ring[LAUNCHES_KEPT];
    struct launch_counter *_Atomic counters;
};

#define COUNTER_SLOTS ((1 << COUNTER_BITS) + COUNTER_PROBES)

/* Queues write here when memory has run out, which spares each launch a test. */
extern HIDDEN struct launches launches_unread;

struct queue;

/* The hooks `queue_created`, `launched`, and in serial mode `launching` and `launch_returns`. */
void launches_open(struct queue *queue);
void launches_add(struct queue *queue, position pos, const struct launch *launch);
void launches_note_in_thread(const struct launch *launch);
void launches_remove(const struct need *ended);

#endif
