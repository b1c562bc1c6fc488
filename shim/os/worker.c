/* The life of a background thread. */
#include "os/worker.h"

#include <signal.h>

#include "log/log.h"
#include "os/module.h"

/* Mesa's exit handler joins the parent's threads in a forked child too, and crashes once their
 * stacks and ours overflow glibc's cache. Callbacks may run here, so it cannot be tiny. */
#define STACK_SIZE (2 << 20)

/* A child is of use only if the lock was free at the fork, so the workers stay away from it. But
 * another fork handler may be waiting for one of them, so not for long. */
#define FORK_PATIENCE_MS 1000

static _Atomic uint64_t forking_until_ms;
static atomic_uint locking; /* workers that saw no fork, and do not have the lock yet */

static bool is_forking(void)
{
    return now_ms() < forking_until_ms;
}

static void lock_between_forks(void)
{
    for (locking++; is_forking(); locking++) {
        locking--;
        sleep_a_moment();
    }
    lock();
    locking--;
}

static void nap_relocking(struct worker *worker, unsigned nap_ms)
{
    uint64_t deadline = now_ms() + nap_ms;
    for (bool early = true; early && !worker->woken; lock_between_forks())
        early = sleep_and_unlock(&worker->changed, deadline);
}

static void *run(void *argument)
{
    struct worker *worker = argument;
    pthread_setname_np(pthread_self(), worker->name);
    lock_between_forks();
    worker->failed = false;
    do {
        worker->woken = false;
        worker->idle = true; /* so that a wake-up while the tick is unlocked is not lost */
        unsigned nap = worker->tick(worker);

        /* It lingers when idle, so that bursts of work do not each cost a thread. */
        worker->idle = nap == 0;
        nap_relocking(worker, worker->idle || nap > WORKER_NAP_MS ? WORKER_NAP_MS : nap);
    } while (worker->woken || !worker->idle);
    worker->alive = false;
    unlock();
    return NULL;
}

int thread_start(pthread_t *thread, bool runs_program, void *(*function)(void *), void *argument)
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t size = 0;
    if (runs_program)
        pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_setstacksize(&attributes,
                              (size > STACK_SIZE ? size : STACK_SIZE) + modules_thread_data());
    int error = pthread_create(thread, &attributes, function, argument);
    if (error == EINVAL) /* a sanitizer or a tunable has reserved more thread-local data */
        error = pthread_create(thread, NULL, function, argument);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

static void start(struct job *job)
{
    struct worker *worker = (struct worker *)job;
    pthread_t thread;
    int error = thread_start(&thread, worker->runs_program, run, worker);
    if (!error) {
        pthread_detach(thread);
        return;
    }
    log_warn_once("cannot start a thread (%s): %s", strerror(error), worker->loss);
    lock();
    worker->alive = false;
    worker->failed = true;
    unlock();
}

void worker_hurry(struct worker *worker)
{
    if (!worker->alive) {
        worker->alive = true;
        worker->start.run = start;
        lock_defer(&worker->start);
    } else if (!worker->woken) {
        lock_notify(&worker->changed);
    }
    worker->woken = true;
}

void worker_wake(struct worker *worker)
{
    if (!worker->alive || worker->idle)
        worker_hurry(worker);
}

void workers_pause_for_fork(void)
{
    NO_CANCELLATION;
    forking_until_ms = now_ms() + FORK_PATIENCE_MS;
    while (locking && is_forking())
        sleep_a_moment();
    if (lock_or_give_up()) /* which waits out a tick */
        unlock();
}

void workers_resume(void)
{
    forking_until_ms = 0;
}

void worker_after_fork(struct worker *worker)
{
    locking = 0;
    workers_resume();
    worker->alive = false;
}
