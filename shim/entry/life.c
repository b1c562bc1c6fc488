/* The library's place in the life of the process. */
#include "entry/life.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/worker.h"
#include "calls/calls.h"
#include "entry/entry.h"
#include "entry/exit_status.h"
#include "findings/audit.h"
#include "findings/finding.h"
#include "flush/flush.h"
#include "flush/timer.h"
#include "hangs/watch.h"

extern void *__dso_handle;
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

static atomic_bool started, forked;
static _Atomic pid_t process;
static pthread_key_t thread_key;
static atomic_bool has_thread_key;

static bool is_on(void)
{
    return started && !(thread_detours & DETOUR_OFF);
}

static bool is_main_thread(void)
{
    return syscall(SYS_gettid) == getpid();
}

static void thread_ends(UNUSED void *unused)
{
    if (thread_detours & DETOUR_OFF)
        return;
    if (options.mode == MODE_CHECK)
        audit_call(thread_self, NULL);
    lock();
    while (thread_self != &thread_nobody && thread_self->listed)
        thread_pop();
    thread_self = &thread_nobody;
    if (is_main_thread())
        threads_lose_main();
    unlock();
}

static void create_thread_key(void)
{
    has_thread_key = pthread_key_create(&thread_key, thread_ends) == 0;
}

void life_follow_thread(void)
{
    KEEP_ERRNO;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_thread_key);
    if (has_thread_key)
        pthread_setspecific(thread_key, &thread_key);
}

/* The lock is not held across the fork. Other fork handlers run on either side of ours, and may
 * call OpenCL or wait for a thread that does. */
static void before_fork(void)
{
    KEEP_ERRNO;
    if (is_on())
        timer_before_fork();
    thread_detours |= DETOUR_FORKING;
}

static void after_fork_in_parent(void)
{
    thread_detours &= ~(unsigned)DETOUR_FORKING;
    timer_after_fork_in_parent();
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
    finding_count = 0;
    if (!is_on())
        return;
    lock();
    threads_after_fork();
    demand_after_fork();
    callbacks_after_fork();
    flush_after_fork();
    watch_after_fork();
    finding_after_fork();
    if (options.audits)
        audit_after_fork();
    unlock();
}

static void start(void)
{
    options_load();
    options_complain();
    process = getpid();
    extension_entries = &tracking_entries;
    if (options.mode == MODE_OFF) {
        thread_detours |= DETOUR_OFF;
    } else {
        if (options.log == LOG_TRACE)
            thread_detours |= DETOUR_TRACE;
        if (options.audits)
            thread_detours |= DETOUR_AUDITS;
        if (options.audits && options.inserts)
            events_count_references();
        watch_start();
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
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
    if (atomic_fetch_and(&thread_detours, ~(unsigned)DETOUR_STARTING) & DETOUR_STARTING) {
        if (!forked)
            site_start();
        finding_start();
    }
}

/* Runs as early in exit as can be arranged: drivers register handlers whenever they like, and the
 * last registered runs first. */
void life_before_exit(void)
{
    KEEP_ERRNO;
    static atomic_bool done;
    if (atomic_exchange(&done, true))
        return;
    if (is_on()) {
        if (options.mode == MODE_CHECK && !PEEK(thread_self->call))
            audit_call(thread_self, NULL);
        timer_before_exit();
    } else if (!started && options.log >= LOG_INFO) {
        finding_summary_unused(); /* now, because programs close stderr in their exit handlers */
    }
}

static void before_main_thread_exits(UNUSED void *unused)
{
    life_before_exit();
}

/* A return from main calls libc's own exit, not this one. That is left to the thread destructor. */
EXPORT void exit(int status)
{
    life_before_exit();
    ((void (*)(int))real_dlsym(RTLD_NEXT, "exit"))(status);
    __builtin_unreachable();
}

/* Late, so that what the program's own exit handlers release is counted. */
__attribute__((destructor)) static void unload(void)
{
    life_before_exit();
    if (is_on() && options.audits && lock_or_give_up()) {
        unlock_and_audit_exit();
        unlock();
        finding_summary(flush_count);
    }
    exit_status_finish();
}

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    options_load();
    if (is_main_thread()) {
        life_follow_thread();
        if (__cxa_thread_atexit_impl)
            __cxa_thread_atexit_impl(before_main_thread_exits, NULL, &__dso_handle);
    }
    exit_status_start();
}

/* gcc's AddressSanitizer refuses to start behind a preload unless it is told that this is fine. */
const char *__asan_default_options(void);
EXPORT __attribute__((no_sanitize("address", "thread"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
