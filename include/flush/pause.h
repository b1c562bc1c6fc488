/* Keeps our flushes out of the way of fork and exit. A driver's lock would stay locked in a forked
 * child, and exit tears the driver down. So both wait out the couriers, and hold the timer back for
 * a second; a program that has got no further by then may be waiting for us.
 * Call these unlocked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_PAUSE_H
#define CLAUTOFLUSH_FLUSH_PAUSE_H

struct queue;

void flush_before_fork(void);
void flush_after_fork_in_parent(void);
void flush_after_fork_in_child(void); /* locked */

/* Only the first call does anything. It takes a second at most. */
void flush_before_exit(void);

/* An observer has held up the exit, which has given the driver time to start on the queue's
 * launches. If exit could now crash it, this waits for them, for five seconds in all. */
void flush_settle_before_exit(struct queue *queue);

/* The drivers are being unloaded. Once this returns, the library calls none by itself. */
void flush_stop(void);

#endif
