/* A call that blocks until a whole queue is done: clFinish, or a blocking enqueue. Each function
 * is called locked and returns unlocked. */
#ifndef CLAUTOFLUSH_CALLS_WAIT_H
#define CLAUTOFLUSH_CALLS_WAIT_H

#include "model/demand.h"
#include "model/thread.h"

struct queue_wait {
    struct thread *self;
    bool adds_command;   /* it is an enqueue, */
    struct debt *inputs; /* with these for the audit */
    bool holds_queue;    /* the driver may hold its lock on the queue throughout */

    struct need whole;
    struct submission submission;
    struct claim *claim;
};

/* Flushes all that the queue depends on. The driver is left to flush the queue itself. The caller
 * fills in the first group of fields. */
void queue_wait_begin_and_unlock(struct queue_wait *wait, struct queue *queue,
                                 const struct command *call);

/* `pos` is that of the command which the call added, if any. */
void queue_wait_end_and_unlock(struct queue_wait *wait, cl_int error, position pos);

#endif
