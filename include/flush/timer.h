/* Flushes for time that has passed: the work of a program that makes no call we could act on,
 * because it sleeps or spins on memory; and the late flushes. Call these with the lock held, unless
 * they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_TIMER_H
#define CLAUTOFLUSH_FLUSH_TIMER_H

#include "model/queue.h"

/* The queue has a command that the timer does not know of. */
void timer_activate(struct queue *queue);

/* The queue is to be flushed if it stays as it is for long enough. */
void timer_flush_late(struct queue *queue);

/* Unlocked. Both wait out the flushes of our own threads, and hold further ones back for a second:
 * a driver's lock would stay locked in a forked child, and exit tears the driver down. A program
 * that has got no further by then may be waiting for us. */
void timer_before_fork(void);
void timer_before_exit(void);

void timer_after_fork_in_parent(void); /* unlocked */
void timer_after_fork(void);

#endif
