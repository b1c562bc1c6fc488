/* Event callbacks, and the thread that runs them and any lagging work. */
#include <errno.h>
#include <signal.h>

#include "core.h"

#define LINGER_MS 10

struct callback {
    void(CL_CALLBACK *function)(cl_event, cl_int, void *);
    void *data;
    cl_event event;
    cl_int status;
    struct callback *prev, *next;
};

static struct callback *due;
static _Thread_local struct callback *due_inline;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static bool alive;
static uint64_t lag_ends;

/* The queue whose lock the callback needs, or NULL. */
static cl_command_queue queue_to_lock(const struct callback *callback)
{
    return settings.callbacks_hold_lock ? callback->event->queue : NULL;
}

/* A locked queue delays only its own callbacks, as if each queue had a thread. */
static struct callback *await_runnable(struct callback *const *list)
{
    for (struct callback *callback;;) {
        DL_FOREACH (*list, callback)
            if (!queue_to_lock(callback) || !queue_to_lock(callback)->locks)
                return callback;
        (work_is_ready() ? run_ready_work : await_change)();
    }
}

static void run_first(struct callback **list)
{
    struct callback *callback = await_runnable(list);
    cl_command_queue locked = queue_to_lock(callback);
    cl_event event = callback->event;
    cl_int status = event->outcome < 0 ? event->outcome : callback->status;
    DL_DELETE(*list, callback);
    if (locked)
        locked->locks++;
    unsigned suspended = calls_suspend();
    pthread_mutex_unlock(&lock);
    callback->function(event, status, callback->data);
    free(callback);
    pthread_mutex_lock(&lock);
    calls_resume(suspended);
    if (locked)
        locked->locks--;
    event->callbacks_owed--;
    drop(event);
    note_change();
}

/* Returns whether it was woken. */
static bool nap(uint64_t ns)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    ns += (uint64_t)until.tv_nsec;
    until.tv_sec += (time_t)(ns / 1000000000);
    until.tv_nsec = (long)(ns % 1000000000);
    return pthread_cond_timedwait(&woken, &lock, &until) != ETIMEDOUT;
}

static void *drive(void *unused)
{
    pthread_setname_np(pthread_self(), "sim");
    pthread_mutex_lock(&lock);
    for (bool lingered = false; due || work_is_ready() || !lingered;) {
        uint64_t now = now_ns();
        lingered = false;
        if (due) {
            run_first(&due);
        } else if (!work_is_ready()) {
            lingered = !nap(LINGER_MS * 1000000ULL);
        } else if (now < lag_ends) {
            nap(lag_ends - now);
        } else {
            run_ready_work();
            callbacks_run_inline();
        }
    }
    alive = false;
    pthread_mutex_unlock(&lock);
    return unused;
}

static bool start_thread(void)
{
    int saved = errno;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, drive, NULL) == 0;
    if (started)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = saved;
    return started;
}

void driver_thread_wake(void)
{
    uint64_t now = now_ns();
    if (lag_ends < now)
        lag_ends = now + settings.lag_ms * 1000000ULL;
    alive = alive || start_thread();
    pthread_cond_signal(&woken);
}

void callbacks_fire(cl_event event)
{
    if (!event->callbacks)
        return;
    if (!settings.inline_callbacks)
        driver_thread_wake();
    struct callback **list = settings.inline_callbacks || !alive ? &due_inline : &due;
    DL_CONCAT(*list, event->callbacks);
    event->callbacks = NULL;
}

void callbacks_drop(cl_event event)
{
    for (struct callback *callback; (callback = event->callbacks); free(callback)) {
        event->callbacks = callback->next;
        event->callbacks_owed--;
        drop(event);
    }
}

/* A call made by a callback leaves the callbacks that were due before it to the outer call. */
void callbacks_run_inline(void)
{
    while (due_inline) {
        struct callback *list = due_inline;
        due_inline = NULL;
        while (list)
            run_first(&list);
    }
}

void callbacks_after_fork(void)
{
    pthread_cond_init(&woken, NULL);
    alive = false;
}

cl_int clSetEventCallback(cl_event event, cl_int status,
                          void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *data)
{
    CALL(NULL, event);
    if (!valid(event, EVENT))
        return CL_INVALID_EVENT;
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    if (event->shown && settings.drops_late_callbacks)
        return CL_SUCCESS;

    struct callback *callback = allocate(sizeof *callback);
    *callback = (struct callback){function, data, hold(event), status, NULL, NULL};
    DL_APPEND(event->callbacks, callback);
    event->callbacks_owed++;
    if (event->shown)
        callbacks_fire(event);
    else if (settings.needs_fence)
        want_shown(event);
    note_change();
    return CL_SUCCESS;
}
