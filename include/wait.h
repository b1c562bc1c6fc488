/* A call that blocks until a whole queue is done: clFinish, or a blocking enqueue.
 * Call these with the records locked; they may unlock for a while. */
#ifndef CLAUTOFLUSH_WAIT_H
#define CLAUTOFLUSH_WAIT_H

#include "graph.h"

enum wait_flags {
    WAIT_IN_QUEUE = 1 << 0,     /* the driver may hold the queue's lock throughout */
    WAIT_ADDS_COMMAND = 1 << 1, /* it is an enqueue */
};

struct waiting {
    unsigned flags;
    struct flush flush;
    struct driver *busy;
    struct watch *watch;
    position audited;
};

/* Flushes all that the queue depends on. The driver is left to flush the queue itself. */
void wait_begin(struct waiting *wait, struct queue *queue, const struct command *call,
                unsigned flags);

/* `pos` is that of the command which the call added, if any. */
void wait_end(struct waiting *wait, bool succeeded, position pos);

#endif
