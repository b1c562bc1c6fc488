/* A queue's last release, which must not reach the driver during a flush of ours, and which some
 * rules put off. Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_RELEASE_H
#define CLAUTOFLUSH_FLUSH_RELEASE_H

#include "model/queue.h"

/* Unlocked: the program has released this retired queue. */
cl_int release_last(struct queue *queue, cl_command_queue handle);

/* Passes on a release that was kept from the driver, if nothing stands in its way any more. */
void release_if_due_relocking(struct queue *queue);

/* For the timer. Returns the milliseconds until the next visit, or 0 if none is needed. */
uint64_t releases_visit(uint64_t now);

void releases_after_fork(void);

#endif
