/* A background thread that starts on need, takes no signals, and ends when it has nothing to do.
 * Call these with the records locked; they may unlock for a while. */
#ifndef CLAUTOFLUSH_WORKER_H
#define CLAUTOFLUSH_WORKER_H

#include "records.h"

/* No worker sleeps longer, so none keeps a process alive for long after its last thread. */
#define WORKER_NAP_MS 250

struct worker {
    const char *name, *loss; /* the thread's name, and what the user goes without if it fails */

    /* Runs locked. Returns the milliseconds until the next tick, or 0 if there is no more to do. */
    unsigned (*tick)(void);

    bool alive, parked, ticking, stopped;
    pthread_t thread;
    pthread_cond_t changed;
};

/* Makes sure that it ticks. */
void worker_wake(struct worker *worker);

/* Waits, for a bounded time, until it is between ticks. */
void worker_await(struct worker *worker);

/* The same, and it never ticks again. */
void worker_stop(struct worker *worker);

void worker_after_fork(struct worker *worker);

#endif
