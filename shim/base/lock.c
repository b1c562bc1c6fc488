/* The mutex, and the jobs that wait for it to be released. */
#include "base/lock.h"

#include "base/table.h"

#define PATIENCE_S 2

pthread_mutex_t lock_mutex = PTHREAD_MUTEX_INITIALIZER;
struct job *lock_jobs;
static struct job *last_job;
static unsigned generation = 1; /* a forked child has the next */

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

bool unlock_and_wait(struct condition *condition, uint64_t deadline_ms)
{
    if (lock_jobs) {
        unlock();
        lock();
        return true;
    }
    NO_CANCELLATION; /* a thread that was cancelled here would die holding the lock */
    if (condition->generation != generation)
        prepare(condition);
    struct timespec deadline = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000};
    condition->waiters++;
    int error = pthread_cond_timedwait(&condition->cond, &lock_mutex, &deadline);
    condition->waiters--;
    return error == 0;
}

void lock_notify(struct condition *condition)
{
    if (condition->waiters && condition->generation == generation)
        pthread_cond_broadcast(&condition->cond);
}

bool lock_after_fork(void)
{
    bool was_free = pthread_mutex_trylock(&lock_mutex) == 0;
    lock_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lock_jobs = NULL;
    generation++;
    return was_free;
}
