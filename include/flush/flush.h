/* Makes the flushes that the model asks for, where and when the driver's operations allow.
 * A function whose name ends in "unlock" is called locked and returns unlocked. */
#ifndef CLAUTOFLUSH_FLUSH_FLUSH_H
#define CLAUTOFLUSH_FLUSH_FLUSH_H

#include "base/lock.h"
#include "base/memory.h"
#include "drivers/driver.h"

extern HIDDEN _Atomic uint64_t flush_count;

void flush_due_and_unlock(void);

/* The end of any locked section that may have made a queue due: flushes each that this thread may
 * flush now, and hands over or keeps the others. */
static inline void flush_and_unlock(void)
{
    if (demand_due || PEEK(out_of_memory))
        flush_due_and_unlock();
    else
        unlock();
}

/* Lets what the queue holds complete without the gated command that is about to join it. */
void flush_before_gate_and_unlock(struct queue *queue);

/* Unlocked: waits, for a bounded time, until no other thread is in a flush of ours on the queue. */
void flush_await(struct queue *queue);

/* Unlocked: passes on the last release of a retired queue, now or when our flushes have ended. */
cl_int flush_release(struct queue *queue, cl_command_queue handle);

/* Unlocked: flushes a queue that has no record, once memory has run out. */
void flush_blindly(cl_command_queue handle);

/* Locked: with no edges to say which queues a gate held, any of them may need another flush. */
void flush_everything_again(void);

/* For the timer and the couriers. */

/* Locked: what to do about the queue now, on this thread. */
enum flush_plan flush_plan(const struct queue *queue);

/* Locked: acts on the plan of each due queue, but leaves the flushes to the couriers. */
void flush_hand_over_due(void);

/* Called locked: unlocks, makes one flush, and locks again. */
void unlock_and_flush(struct queue *queue);

void flush_after_fork(void);

#endif
