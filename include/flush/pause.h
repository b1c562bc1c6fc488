/* Keeps our flushes out of the way of fork and exit. A driver's lock would stay locked in a forked
 * child, and exit tears the driver down. So both wait out the couriers, and hold the timer back for
 * a second; a program that has got no further by then may be waiting for us.
 * Call these unlocked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_PAUSE_H
#define CLAUTOFLUSH_FLUSH_PAUSE_H

void flush_before_fork(void);
void flush_after_fork_in_parent(void);
void flush_after_fork_in_child(void); /* locked */

/* Only the first call does anything. It takes a second at most. */
void flush_before_exit(void);

/* The drivers are being unloaded. Once this returns, the library calls none by itself. */
void flush_stop(void);

#endif
