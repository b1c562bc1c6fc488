/* The mutex, and the jobs that wait for it to be released. */
#include "os/lock.h"

#include "os/table.h"

#define PATIENCE_MS 1000
#define ABANDON_MS 100

pthread_mutex_t lock_mutex = PTHREAD_MUTEX_INITIALIZER;
_Thread_local volatile bool lock_is_mine;
void (*lock_check_invariants)(void);
struct job *lock_jobs;
static struct job *last_job;
static unsigned generation = 1; /* a forked child has the next */

/* It guards no record: it only keeps a wake-up from being lost. Its holder takes no other lock. */
static pthread_mutex_t sleep_mutex = PTHREAD_MUTEX_INITIALIZER;

void lock_defer(struct job *job)
{
    ASSERT_LOCKED();
    job->next = NULL;
    *(lock_jobs ? &last_job->next : &lock_jobs) = job;
    last_job = job;
}

void unlock_and_run_jobs(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    struct job *jobs = lock_jobs, *job, *next;
    lock_jobs = NULL;
    unlock_without_jobs();
    LL_FOREACH_SAFE (jobs, job, next)
        job->run(job);
}

static bool lock_within(long patience_ms)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long ms = deadline.tv_nsec / 1000000 + patience_ms;
    deadline = (struct timespec){deadline.tv_sec + ms / 1000, ms % 1000 * 1000000};
    return pthread_mutex_timedlock(&lock_mutex, &deadline) == 0;
}

bool lock_or_give_up(void)
{
    if (lock_is_mine)
        return false;
    lock_is_mine = true;
    lock_is_mine = lock_within(PATIENCE_MS);
    return lock_is_mine;
}

/* The thread may only have been waiting for the lock. Then its holder soon lets go. */
void lock_abandon(void)
{
    lock_within(ABANDON_MS);
    lock_jobs = NULL;
    unlock_without_jobs();
}

static void prepare(struct condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition->cond, &attributes);
    pthread_condattr_destroy(&attributes);
    condition->waiters = 0;
    condition->generation = generation;
}

static void add_waiter(struct condition *condition)
{
    if (condition->generation != generation)
        prepare(condition);
    condition->waiters++;
}

static bool wait_with(pthread_mutex_t *mutex, struct condition *condition, uint64_t deadline_ms)
{
    struct timespec deadline = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000};
    int error = pthread_cond_timedwait(&condition->cond, mutex, &deadline);
    condition->waiters--;
    return error == 0;
}

bool wait_relocking(struct condition *condition, uint64_t deadline_ms)
{
    ASSERT_LOCKED();
    if (lock_jobs) {
        unlock();
        lock();
        return true;
    }
    NO_CANCELLATION; /* a thread that was cancelled here would die holding the lock */
    add_waiter(condition);
    return wait_with(&lock_mutex, condition, deadline_ms);
}

bool sleep_and_unlock(struct condition *condition, uint64_t deadline_ms)
{
    if (lock_jobs) {
        unlock();
        return true;
    }
    add_waiter(condition);
    pthread_mutex_lock(&sleep_mutex);
    unlock_without_jobs();
    bool early = wait_with(&sleep_mutex, condition, deadline_ms);
    pthread_mutex_unlock(&sleep_mutex);
    return early;
}

void lock_notify(struct condition *condition)
{
    if (!condition->waiters || condition->generation != generation)
        return;
    pthread_mutex_lock(&sleep_mutex);
    pthread_cond_broadcast(&condition->cond);
    pthread_mutex_unlock(&sleep_mutex);
}

bool lock_after_fork(void)
{
    bool was_free = pthread_mutex_trylock(&lock_mutex) == 0;
    lock_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sleep_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lock_jobs = NULL;
    lock_is_mine = false;
    generation++;
    return was_free;
}
