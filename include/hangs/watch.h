/* Notices a call, a polling loop or a callback that outlasts HANG_AFTER.
 * Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_HANGS_WATCH_H
#define CLAUTOFLUSH_HANGS_WATCH_H

#include "hangs/hang.h"

/* Milliseconds that leave out the time for which the process was stopped. */
uint64_t watch_now(void);

/* Starts the stopwatch if it is not running, and reads it. */
static inline uint64_t stopwatch_read(struct stopwatch *stopwatch, uint64_t now)
{
    if (!stopwatch->running)
        stopwatch->since_ms = now;
    stopwatch->running = true;
    return now - stopwatch->since_ms;
}

/* The watch's thread sleeps while no thread uses OpenCL. */
void watch_wake(void);

/* poll.c: the `queried` hook. */
void watch_poll(struct thread *self, struct event *event, const struct command *call, cl_int status,
                bool is_news);

/* callbacks.c. `thread_may_stall` says that a thread is in a long call, or is polling. It returns
 * whether a callback may yet get a report. */
bool watch_callbacks(uint64_t now, bool thread_may_stall);

/* The hooks `callback_begins`, which is unlocked, and `callback_ends`. */
void watch_callback_begins(struct callback *callback);
void watch_callback_ends(struct callback *callback);

/* The program has been told that this command failed. */
void watch_note_failure(const struct need *need);

/* Whether the callback has yet to run, though the program has learnt its command's outcome. */
bool callback_is_superseded(const struct callback *callback);

/* progress.c: when work was last seen to complete. */

/* Since the last sample, a callback has returned, or a thread that saw work complete has ended. */
extern HIDDEN bool progress_between_samples;

/* The `thread_ends` hook, which is unlocked. */
void progress_at_thread_end(struct thread *self);

void progress_sample(uint64_t now);

/* Of any work in the process; and of work that may end this stall, or 0 if none could. */
uint64_t progress_of_process(void);
uint64_t progress_towards_end(const struct stall *stall);

/* signal.c. It is claimed again at every tick, because LLVM takes SIGUSR1 when pocl compiles. */
void dump_signal_claim(void);
bool dump_signal_received(void); /* since the last call */

/* state.c: prints, from a deferred job, what everything is doing. */
void state_dump(void);

#endif
