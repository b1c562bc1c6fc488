/* Notices a call, a polling loop or a callback that outlasts HANG_AFTER.
 * Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_HANGS_WATCH_H
#define CLAUTOFLUSH_HANGS_WATCH_H

#include "model/event.h"
#include "model/thread.h"

/* At the first call. It needs no lock. */
void watch_start(void);

/* The watch dozes while no thread uses OpenCL. Whoever finds DETOUR_DOZING set calls this. */
void watch_wake(void);

/* Milliseconds that leave out the time for which the process was stopped. */
uint64_t watch_now(void);

/* The thread's call has returned, and had been reported. */
void watch_withdraw(struct thread *self);

/* The callback has come, and is about to run; and it has returned. */
struct callback;
void watch_callback_came(struct callback *callback);
void watch_callback_done(struct callback *callback);

/* poll.c: the thread has queried the event, and been told this status. */
void watch_poll(struct thread *self, struct event *event, const struct command *call,
                cl_int status);

void watch_after_fork(void);

#endif
