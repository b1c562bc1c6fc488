/* Late flushes: those that may wait at a closed gate, and so are made only for a program that seems
 * to be stuck. Call these with the lock held. */
#ifndef CLAUTOFLUSH_FLUSH_LATE_H
#define CLAUTOFLUSH_FLUSH_LATE_H

#include "model/queue.h"

/* The queue is to be flushed if it stays as it is for long enough. */
void late_add(struct queue *queue);

/* For the timer. Returns the milliseconds until the next visit, or 0 if none is needed. */
uint64_t late_visit(uint64_t now);

/* Gives up on each queue that the test picks. A thread that still polls will demand it anew. */
void late_drop(bool (*is_dropped)(const struct queue *queue));

#endif
