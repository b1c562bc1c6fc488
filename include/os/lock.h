/* The library's one mutex.
 *
 * It is never held across a call into the driver, the dynamic linker or the log, nor at a
 * cancellation point: callbacks run inside driver calls and call back in. The name of a function
 * that is called with the lock held says what becomes of it:
 *
 *   NAME_and_unlock   returns without it;
 *   NAME_relocking    may drop it for a while, so that any record may change, and returns with it;
 *   any other name    keeps it. If it needs something done unlocked, it defers a job to unlock().
 */
#ifndef CLAUTOFLUSH_OS_LOCK_H
#define CLAUTOFLUSH_OS_LOCK_H

#include <pthread.h>

#include "os/base.h"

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

/* It is set from just before this thread takes the lock until just after it lets go. So a call that
 * finds it set has come from a signal handler, and must not wait for the lock. */
extern HIDDEN _Thread_local volatile bool lock_is_mine;

#define ASSERT_LOCKED() ASSERT(lock_is_mine)
#define ASSERT_UNLOCKED() ASSERT(!lock_is_mine)

/* A debug build calls this before each unlock(), unless it is NULL. */
extern HIDDEN void (*lock_check_invariants)(void);

INLINE void lock(void)
{
    ASSERT_UNLOCKED();
    lock_is_mine = true;
    pthread_mutex_lock(&lock_mutex);
}

INLINE void unlock_without_jobs(void)
{
    pthread_mutex_unlock(&lock_mutex);
    lock_is_mine = false;
}

INLINE void unlock(void)
{
    ASSERT_LOCKED();
    ASSERT(!lock_check_invariants || (lock_check_invariants(), true));
    if (LIKELY(!lock_jobs))
        unlock_without_jobs();
    else
        unlock_and_run_jobs();
}

/* For exit and fork, which a signal handler may call. Returns false, without the lock, if this
 * thread may hold it already, or if another keeps it for a second. */
bool lock_or_give_up(void);

/* A signal handler that interrupted a locked section will never return to it. Lets the other
 * threads go on, if this one did hold the lock. */
void lock_abandon(void);

/* It needs no setting up, at first or after a fork. */
struct condition {
    pthread_cond_t cond;
    atomic_uint waiters;
    unsigned generation;
};

/* Unlocks until lock_notify() or the deadline, in now_ms() time, and locks again. It may return
 * early, so call it in a loop, and only where the records are free to change. Returns false after
 * the deadline. */
bool wait_relocking(struct condition *condition, uint64_t deadline_ms);

/* The same for a worker, but it returns unlocked: it does not touch the lock even to wake. A
 * condition serves one of the two only. */
bool sleep_and_unlock(struct condition *condition, uint64_t deadline_ms);

void lock_notify(struct condition *condition);

/* In a forked child: frees the lock. Returns false if another thread held it at the fork, in which
 * case all that it guards may be half changed. */
bool lock_after_fork(void);

#endif
