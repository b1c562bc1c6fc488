/* The library's one mutex.
 *
 * It is never held across a call into the driver, the dynamic linker or the log, nor at a
 * cancellation point: callbacks run inside driver calls and call back in. A function that is called
 * with the lock held never drops it. If it needs something done that cannot be done under the lock,
 * it defers a job, which unlock() runs. */
#ifndef CLAUTOFLUSH_BASE_LOCK_H
#define CLAUTOFLUSH_BASE_LOCK_H

#include <pthread.h>

#include "base/base.h"

struct job {
    void (*run)(struct job *job); /* called unlocked; it may free the job or defer it again */
    struct job *next;
};

extern HIDDEN pthread_mutex_t lock_mutex;
extern HIDDEN struct job *lock_jobs; /* empty whenever the lock is free */

/* With the lock held: this thread's next unlock() runs the job. Jobs run in order, with
 * cancellation off, and leave errno alone. */
void lock_defer(struct job *job);

void unlock_and_run_jobs(void);

static inline void lock(void)
{
    pthread_mutex_lock(&lock_mutex);
}

static inline void unlock(void)
{
    if (LIKELY(!lock_jobs))
        pthread_mutex_unlock(&lock_mutex);
    else
        unlock_and_run_jobs();
}

/* For exit and fork, which a signal handler may call while its own thread holds the lock. Returns
 * false, without the lock, after a second or two. */
bool lock_or_give_up(void);

/* It needs no setting up, at first or after a fork. */
struct condition {
    pthread_cond_t cond;
    atomic_uint waiters;
    unsigned generation;
};

/* Unlocks until lock_notify() or the deadline, in now_ms() time, and locks again. It may return
 * early, so call it in a loop, and only where the records are free to change. Returns false after
 * the deadline. */
bool unlock_and_wait(struct condition *condition, uint64_t deadline_ms);

/* The same for a worker, but it returns unlocked: it does not touch the lock even to wake. A
 * condition serves one of the two only. */
bool unlock_and_sleep(struct condition *condition, uint64_t deadline_ms);

void lock_notify(struct condition *condition);

/* In a forked child: frees the lock. Returns false if another thread held it at the fork, in which
 * case all that it guards may be half changed. */
bool lock_after_fork(void);

#endif
