/* Whether the program's threads are all blocked, as /proc shows them. This only lets check mode
 * conclude sooner: where /proc cannot tell, the program counts as moving.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_FINDINGS_STANDSTILL_H
#define CLAUTOFLUSH_FINDINGS_STANDSTILL_H

#include "os/base.h"

struct standstill {
    /* For how long every thread has been seen in one wait for a lock, a condition, a semaphore or
     * another thread. It is 0 if some thread does anything else. */
    uint64_t lasted_ms;
    bool timed;   /* some of those waits have a timeout */
    bool stalled; /* leaving out threads that we are stalling */

    /* Whatever other threads do, all that enqueue or wait are in such waits, some with a timeout.
     */
    bool may_give_up;
};

/* The latest survey, if that was made after `since_ms`. It defers a new one if that is stale. */
struct standstill standstill_since(uint64_t since_ms);

/* Some thread is about to be let go, so no earlier survey holds. */
void standstill_forget(void);
void standstill_after_fork(void);

#endif
