/* The life of a background thread. */
#include "base/worker.h"

#include <signal.h>

#include "base/log.h"

/* Mesa's exit handler joins the parent's threads in a forked child too, and crashes once their
 * stacks and ours overflow glibc's cache. Callbacks may run here, so it cannot be tiny. */
#define STACK_SIZE (2 << 20)

static void *run(void *argument)
{
    struct worker *worker = argument;
    pthread_setname_np(pthread_self(), worker->name);
    lock();
    worker->failed = false;
    do {
        worker->woken = false;
        worker->idle = true; /* so that a wake-up while the tick is unlocked is not lost */
        unsigned nap = worker->tick(worker);

        /* It lingers when idle, so that bursts of work do not each cost a thread. */
        worker->idle = nap == 0;
        uint64_t deadline = now_ms() + (worker->idle || nap > WORKER_NAP_MS ? WORKER_NAP_MS : nap);
        while (!worker->woken && unlock_and_wait(&worker->changed, deadline))
            ;
    } while (worker->woken || !worker->idle);
    worker->alive = false;
    unlock();
    return NULL;
}

static void start(struct job *job)
{
    struct worker *worker = (struct worker *)job;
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

void worker_after_fork(struct worker *worker)
{
    worker->alive = false;
}
