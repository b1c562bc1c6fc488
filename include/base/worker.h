/* A background thread that starts on need, takes no signals, and ends when it has nothing to do.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_BASE_WORKER_H
#define CLAUTOFLUSH_BASE_WORKER_H

#include "base/lock.h"

/* No worker sleeps longer, so none keeps a process alive for long after its last thread. */
#define WORKER_NAP_MS 250

struct worker {
    struct job start;
    const char *name, *loss; /* the thread's name, and what the user goes without if it fails */

    /* Starts and returns locked; being the top of its thread, it may unlock in between. Returns
     * the milliseconds until the next tick, or 0 if there is no more to do. */
    unsigned (*tick)(struct worker *worker);

    bool alive;  /* it has a thread, or is about to try for one */
    bool failed; /* its last try did */
    bool idle, woken;
    struct condition changed;
};

/* Makes sure that it ticks, at the end of its present nap if it is taking one. */
void worker_wake(struct worker *worker);

/* The same, without delay. */
void worker_hurry(struct worker *worker);

/* Unlocked. From the one to the other, or for a second, no worker wakes to take the lock. */
void workers_pause_for_fork(void);
void workers_resume(void);

void worker_after_fork(struct worker *worker);

#endif
