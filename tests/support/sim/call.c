/* Entering and leaving the driver: the lock, the log, the hook and the tests' controls. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core.h"

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local const char *current_call;

/* Calls in progress that take a queue or an event. */
static atomic_uint busy_calls;
static _Thread_local unsigned own_busy_calls;

static sim_hook *hook;
static void *hook_data;

void die(const char *why)
{
    dprintf(STDERR_FILENO, "sim: abort: %s: %s\n", current_call ? current_call : "driver", why);
    abort();
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Like real drivers, this one does not wait for its other threads before a fork. */
static void after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    busy_calls = own_busy_calls;
    deadlock_after_fork();
    callbacks_after_fork();
}

static void run_hook(const struct sim_call *call)
{
    sim_hook *function = hook;
    void *data = hook_data;
    if (function) {
        pthread_mutex_unlock(&lock);
        function(call, data);
        pthread_mutex_lock(&lock);
    }
}

static void log_call(const char *name, cl_command_queue queue)
{
    int saved = errno;
    char thread[16] = "";
    prctl(PR_GET_NAME, thread);
    unsigned number = queue && queue->object.kind == QUEUE ? queue->number : 0;
    dprintf(settings.log, "%s q%u %s\n", name, number, thread);
    errno = saved;
}

static void count_busy_call(const struct sim_call *call, int change)
{
    if (call->queue || call->event) {
        busy_calls += (unsigned)change;
        own_busy_calls += (unsigned)change;
    }
}

bool another_thread_is_in_a_call(void)
{
    return busy_calls != own_busy_calls;
}

unsigned calls_suspend(void)
{
    unsigned suspended = own_busy_calls;
    busy_calls -= suspended;
    own_busy_calls = 0;
    return suspended;
}

void calls_resume(unsigned suspended)
{
    busy_calls += suspended;
    own_busy_calls += suspended;
}

struct call call_enter(const char *name, cl_command_queue queue, cl_event event)
{
    struct call call = {{name, queue, event, false}, current_call};
    current_call = name;
    count_busy_call(&call.seen, 1);
    pthread_mutex_lock(&lock);
    if (!settings.platforms) {
        settings_load();
        pthread_atfork(NULL, NULL, after_fork);
    }
    if (settings.log >= 0)
        log_call(name, queue);
    run_hook(&call.seen);
    return call;
}

void call_leave(struct call *call)
{
    callbacks_run_inline();
    call->seen.leaving = true;
    run_hook(&call->seen);
    count_busy_call(&call->seen, -1);
    pthread_mutex_unlock(&lock);
    current_call = call->outer;
}

static void unlock(const int *status)
{
    (void)status;
    pthread_mutex_unlock(&lock);
}

#define LOCKED __attribute__((cleanup(unlock), unused)) int locked = pthread_mutex_lock(&lock)

static void set_hook(sim_hook *function, void *data)
{
    LOCKED;
    hook = function;
    hook_data = data;
}

static void fail_flushes(unsigned count)
{
    LOCKED;
    settings.failing_flushes = count;
}

static unsigned flushes(cl_command_queue queue)
{
    LOCKED;
    return queue->flushes;
}

static unsigned unflushed(cl_command_queue queue)
{
    LOCKED;
    unsigned count = 0;
    for (cl_event command = queue->unflushed; command; command = command->next)
        count += !command->submitted;
    return count;
}

static unsigned live_events(void)
{
    LOCKED;
    return referenced[EVENT];
}

static bool in_call(void)
{
    return current_call;
}

static void poll_memory(void)
{
    LOCKED;
    note_poll();
}

const struct sim_control control = {set_hook,    fail_flushes, flushes,    unflushed,
                                    live_events, in_call,      poll_memory};
