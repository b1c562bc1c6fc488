/* The mutex, and the jobs that wait for it to be released. */
#include "base/lock.h"

#include "base/table.h"

#define PATIENCE_S 2

pthread_mutex_t lock_mutex = PTHREAD_MUTEX_INITIALIZER;
struct job *lock_jobs;
static struct job *last_job;
static unsigned generation = 1; /* a forked child has the next */

/* It guards no record: it only keeps a wake-up from being lost. Its holder takes no other lock. */
static pthread_mutex_t sleep_mutex = PTHREAD_MUTEX_INITIALIZER;

void lock_defer(struct job *job)
{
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
    pthread_mutex_unlock(&lock_mutex);
    LL_FOREACH_SAFE (jobs, job, next)
        job->run(job);
}

bool lock_or_give_up(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    return pthread_mutex_timedlock(&lock_mutex, &deadline) == 0;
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

bool unlock_and_wait(struct condition *condition, uint64_t deadline_ms)
{
    if (lock_jobs) {
        unlock();
        lock();
        return true;
    }
    NO_CANCELLATION; /* a thread that was cancelled here would die holding the lock */
    add_waiter(condition);
    return wait_with(&lock_mutex, condition, deadline_ms);
}

bool unlock_and_sleep(struct condition *condition, uint64_t deadline_ms)
{
    if (lock_jobs) {
        unlock();
        return true;
    }
    add_waiter(condition);
    pthread_mutex_lock(&sleep_mutex);
    pthread_mutex_unlock(&lock_mutex);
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
    generation++;
    return was_free;
}
