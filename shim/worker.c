/* The life of a background thread. */
#include "worker.h"

#include <signal.h>

#include "base/log.h"
#include "life.h"

#define AWAIT_MS 5000

/* Mesa's exit handler joins the parent's threads in a forked child too, and crashes once their
 * stacks and ours overflow glibc's cache. Callbacks may run here, so it cannot be tiny. */
#define STACK_SIZE (2 << 20)

static void *run(void *argument)
{
    struct worker *worker = argument;
    pthread_setname_np(pthread_self(), worker->name);
    lock();
    worker->thread = pthread_self();
    while (!worker->stopped && !worker->parked) {
        worker->ticking = true;
        unsigned nap = worker->tick();
        worker->ticking = false;
        pthread_cond_broadcast(&worker->changed);

        /* It lingers when idle, so that bursts of work do not each cost a thread. */
        bool idle = worker->parked = nap == 0;
        uint64_t deadline = now_ms() + (idle || nap > WORKER_NAP_MS ? WORKER_NAP_MS : nap);
        while (!worker->stopped && worker->parked == idle &&
               unlock_and_wait(&worker->changed, deadline))
            ;
    }
    worker->alive = worker->parked = false;
    unlock();
    return NULL;
}

static bool start(struct worker *worker)
{
    KEEP_ERRNO;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread, &attributes, run, worker);
    if (error == EINVAL) /* the program's thread-local data does not fit */
        error = pthread_create(&thread, NULL, run, worker);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (error) {
        log_warn_once("cannot start a thread (%s): %s", strerror(error), worker->loss);
        return false;
    }
    pthread_detach(thread);
    life_threads_started();
    return true;
}

void worker_wake(struct worker *worker)
{
    if (worker->parked) {
        worker->parked = false;
        pthread_cond_broadcast(&worker->changed);
    }
    if (worker->alive || worker->stopped)
        return;
    worker->alive = true;
    lock_condition_init(&worker->changed);
    unlock();
    bool started = start(worker);
    lock();
    if (!started)
        worker->alive = false;
}

void worker_await(struct worker *worker)
{
    if (!worker->ticking || pthread_equal(worker->thread, pthread_self()))
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (worker->ticking && unlock_and_wait(&worker->changed, deadline))
        ;
}

void worker_stop(struct worker *worker)
{
    worker->stopped = true;
    if (worker->alive)
        pthread_cond_broadcast(&worker->changed);
    worker_await(worker);
}

void worker_after_fork(struct worker *worker)
{
    worker->alive = worker->parked = worker->ticking = false;
}
