/* Makes the flushes that the graph asks for, when and how the driver can bear them.
 * Call these with the records locked. They unlock around driver calls, so records may change. */
#ifndef CLAUTOFLUSH_FLUSH_H
#define CLAUTOFLUSH_FLUSH_H

#include "graph.h"

extern _Atomic uint64_t flush_count;

/* Flushes every due queue that this thread may flush now. The others are kept for later, so call
 * it again after any change that could free one. `cause` is for the trace. */
void flush_due(const char *cause);

/* Lets what the queue holds complete without the gated command that is about to join it. */
void flush_before_gate(struct queue *queue, const char *cause);

/* Waits, for a bounded time, until no other thread is in a flush of ours on this queue. */
void flush_await(struct queue *queue);

/* Whether a flush of ours may reach the queue while a thread is blocked in it. */
bool flush_overtakes(const struct queue *queue);

/* Releases the markers that the library keeps on a queue, before its last release. */
void flush_forget(struct queue *queue);

/* Unlocked: flushes a queue that is known to be alive, without a look at its record. */
void flush_untracked(cl_command_queue handle);

/* Waits for work of ours that would race the driver's exit handlers. */
void flush_at_exit(void);

void flush_start(void);
void flush_after_fork(void);

/* The usual end of a locked section. */
static inline void flush_and_unlock(const char *cause)
{
    if (graph_due || PEEK(out_of_memory))
        flush_due(cause);
    unlock();
}

#endif
