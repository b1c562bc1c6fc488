/* Notices a call, a polling loop or a callback that outlasts HANG_AFTER.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_HANGS_WATCH_H
#define CLAUTOFLUSH_HANGS_WATCH_H

#include "model/event.h"

/* Milliseconds that leave out the time for which the process was stopped. */
uint64_t watch_now(void);

/* poll.c: the `queried` hook. */
void watch_poll(struct thread *self, struct event *event, const struct command *call, cl_int status,
                bool is_news);

#endif
