/* The waits that an enqueue shares with other calls. */
#ifndef CLAUTOFLUSH_CALLS_WAIT_H
#define CLAUTOFLUSH_CALLS_WAIT_H

#include "model/demand.h"
#include "model/thread.h"

/* A call that blocks until a whole queue is done: clFinish, or a blocking enqueue. */
struct queue_wait {
    struct thread *self;
    bool adds_command; /* it is an enqueue */
    bool holds_queue;  /* the driver may hold its lock on the queue throughout */

    struct need whole;
    struct submission submission;
};

/* Flushes all that the queue depends on. The driver is left to flush the queue itself. The caller
 * fills in the first group of fields. */
void queue_wait_begin_and_unlock(struct queue_wait *wait, struct queue *queue,
                                 const struct command *call);

/* `pos` is that of the command which the call added, if any. */
void queue_wait_end_and_unlock(struct queue_wait *wait, cl_int error, position pos);

/* Serial mode: waits for the launch that has just been made, unless that could wait for the
 * program. Returns whether it did. */
bool launch_wait_and_unlock(struct thread *self, const struct need *need, cl_event event);

#endif
