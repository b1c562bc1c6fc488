#include "entry/life.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "calls/calls.h"
#include "flush/pause.h"
#include "log/options.h"
#include "model/callback.h"
#include "model/demand.h"
#include "model/invariants.h"
#include "os/worker.h"

extern void *__dso_handle;
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

static atomic_bool started, forked, unloading;
static _Atomic pid_t process;
static void (*_Atomic next_exit)(int);

static bool is_on(void)
{
    return started && !(thread_detours & DETOUR_OFF);
}

/* The lock is not held across the fork. Other fork handlers run on either side of ours, and may
 * call OpenCL or wait for a thread that does. */
static void before_fork(void)
{
    KEEP_ERRNO;
    if (is_on())
        flush_before_fork();
    thread_detours |= DETOUR_FORKING;
}

static void after_fork_in_parent(void)
{
    thread_detours &= ~(unsigned)DETOUR_FORKING;
    flush_after_fork_in_parent();
}

/* If another thread was changing the records at the fork, the child does without them. */
static void after_fork_in_child(void)
{
    KEEP_ERRNO;
    if (process == getpid())
        return;
    process = getpid();
    forked = true;
    thread_detours &= ~(unsigned)DETOUR_FORKING;
    thread_detours |= DETOUR_STARTING | (lock_after_fork() ? 0 : DETOUR_OFF);
    if (!is_on())
        return;
    lock();
    threads_after_fork();
    demand_after_fork();
    callbacks_after_fork();
    flush_after_fork_in_child();
    OBSERVE(forked, ());
    unlock();
}

static void start(void)
{
    options_load();
    options_complain();
    process = getpid();
    if (options.mode == MODE_OFF) {
        thread_detours |= DETOUR_OFF;
    } else {
        if (options.log == LOG_TRACE)
            thread_detours |= DETOUR_TRACE;
        lock_check_invariants = model_check_invariants;
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
    if (observers_start)
        observers_start();
    started = true;
}

void life_start(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (thread_detours & DETOUR_FORKING) {
        workers_resume(); /* the fork may be waiting for this call, and this call for a worker */
        after_fork_in_child();
    }

    /* Outside pthread_once, since a constructor that holds the dynamic linker's lock may come too.
     */
    if (atomic_fetch_and(&thread_detours, ~(unsigned)DETOUR_STARTING) & DETOUR_STARTING)
        OBSERVE(first_call, (forked));
}

/* If a signal handler has interrupted the library to exit, the records may be half changed. */
void life_before_exit(void)
{
    KEEP_ERRNO;
    static atomic_bool done;
    if (lock_is_mine) {
        thread_detours |= DETOUR_OFF;
        lock_abandon();
    }
    if (atomic_exchange(&done, true))
        return;
    if (observers_exit)
        observers_exit(started, is_on());
    if (is_on())
        flush_before_exit();
}

static void before_main_thread_exits(UNUSED void *unused)
{
    life_before_exit();
}

/* Early, since a lookup at exit could wait for a constructor that waits for an exit handler. */
static void find_next_exit(void)
{
    if (!next_exit)
        next_exit = (void (*)(int))real_dlsym(RTLD_NEXT, "exit");
}

/* A return from main calls libc's own exit, not this one. That is left to the thread destructor. */
EXPORT void exit(int status)
{
    life_before_exit();
    find_next_exit();
    next_exit(status);
    __builtin_unreachable();
}

bool life_is_unloading(void)
{
    return unloading;
}

/* Late, so that what the program's own exit handlers release is counted. */
__attribute__((destructor)) static void unload(void)
{
    unloading = true;
    life_before_exit();
    if (observers_unload)
        observers_unload(is_on());
}

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    options_load();
    find_next_exit();
    if (syscall(SYS_gettid) == getpid()) {
        thread_follow();
        if (__cxa_thread_atexit_impl)
            __cxa_thread_atexit_impl(before_main_thread_exits, NULL, &__dso_handle);
    }
    if (observers_load)
        observers_load();
}

/* gcc's AddressSanitizer refuses to start behind a preload unless it is told that this is fine. */
const char *__asan_default_options(void);
EXPORT __attribute__((no_sanitize("address", "thread"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
