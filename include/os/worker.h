/* The library's own threads. Each starts on need and takes no signals. These are all the kinds:
 *
 *   clautoflush-tmr   the timer, in flush/timer.c, which calls no driver
 *   clautoflush-run   couriers, in flush/courier.c, which make the flushes that might block
 *   clautoflush-dog   the hang watch, in hangs/
 *   clautoflush-cb    runs the callbacks that check mode has delayed, in findings/
 *   clautoflush-dw    loads libdw for a report, in sites/
 *
 * All but the last are workers, which end when they have nothing to do. Call these functions with
 * the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_OS_WORKER_H
#define CLAUTOFLUSH_OS_WORKER_H

#include "os/lock.h"

/* No worker sleeps longer, so none keeps a process alive for long after its last thread. */
#define WORKER_NAP_MS 250

struct worker {
    struct job start;
    const char *name, *loss; /* the thread's name, and what the user goes without if it fails */

    /* Starts and returns locked; being the top of its thread, it may unlock in between. Returns
     * the milliseconds until the next tick, or 0 if there is no more to do. */
    unsigned (*tick)(struct worker *worker);

    bool alive;               /* it has a thread, or is about to try for one */
    atomic_bool failed;       /* its last try did */
    atomic_bool runs_program; /* for thread_start() */
    bool idle, woken;
    struct condition changed;
};

/* Unlocked: starts a thread with all signals blocked and stack enough. One that `runs_program`'s
 * callbacks gets as much as its other threads do. Returns 0 or an errno. */
int thread_start(pthread_t *thread, bool runs_program, void *(*function)(void *), void *argument);

/* Makes sure that it ticks, at the end of its present nap if it is taking one. */
void worker_wake(struct worker *worker);

/* The same, without delay. */
void worker_hurry(struct worker *worker);

/* Unlocked. From the one to the other, or for a second, no worker wakes to take the lock. */
void workers_pause_for_fork(void);
void workers_resume(void);

void worker_after_fork(struct worker *worker);

#endif
