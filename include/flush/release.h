/* A queue's last release, which must not reach the driver during a flush of ours, and which some
 * rules put off. Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_RELEASE_H
#define CLAUTOFLUSH_FLUSH_RELEASE_H

#include "model/queue.h"

/* Unlocked: the program has released this retired queue. */
cl_int release_last(struct queue *queue, cl_command_queue handle);

/* Passes on a release that was kept from the driver, if nothing stands in its way any more. */
void release_if_due_relocking(struct queue *queue);

/* Passes on now those that were put off in this context, or in any if it is NULL. */
void releases_pass_on_relocking(cl_context context);

/* For the timer. Returns the milliseconds until the next visit, or 0 if none is needed. */
uint64_t releases_visit(uint64_t now);

/* Those that were put off will never be passed on. */
void releases_forget(void);

#endif
