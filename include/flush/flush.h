/* Makes the flushes that the model asks for, where and when the driver's operations allow.
 * Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_FLUSH_H
#define CLAUTOFLUSH_FLUSH_FLUSH_H

#include "drivers/driver.h"
#include "os/memory.h"

void flush_due_and_unlock(void);

/* The end of any locked section that may have made a queue due: flushes each that this thread may
 * flush now, and hands over or keeps the others. */
INLINE void flush_and_unlock(void)
{
    if (LIKELY(!demand_due && !PEEK(out_of_memory)))
        unlock();
    else
        flush_due_and_unlock();
}

/* Lets what the queue holds complete without the gated command that is about to join it. */
void flush_before_gate_relocking(struct queue *queue);

/* Waits, for a bounded time, until no other thread is in a flush of ours on the queue. */
void flush_await_relocking(struct queue *queue);

/* Unlocked: flushes a queue that has no record, once memory has run out. */
void flush_blindly(struct library *library, cl_command_queue handle);

/* With no edges to say which queues a user event held up, any of them may need another flush. */
void flush_everything_again(void);

/* The rest are for the other files in flush/. */

/* What to do about the queue now, on this thread. */
enum flush_plan flush_plan(const struct queue *queue);

/* Acts on the plan of each due queue, but leaves the flushes to the couriers. */
void flush_hand_over_due(void);

/* Makes one flush. */
void flush_relocking(struct queue *queue);

/* Calls of ours on a queue's handle go between these two. The first returns the handle, which stays
 * valid even if the program releases the queue meanwhile. */
cl_command_queue flush_begin_and_unlock(struct submission *submission, struct queue *queue);
void flush_end_relocking(struct submission *submission, bool flushed);

#endif
