/* The library's place in the life of the process. */
#include "life.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "audit.h"
#include "flush.h"
#include "log.h"
#include "timer.h"
#include "watch.h"

extern void *__dso_handle;
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

atomic_bool life_by_layer, life_by_dlsym;
static atomic_bool started, forked;

static void before_fork(void)
{
    records_lock();
    worker_await(&timer_worker); /* a driver's lock that it held would stay locked in the child */
}

static void after_fork_in_child(void)
{
    forked = true;
    worker_after_fork(&timer_worker);
    watch_after_fork();
    flush_after_fork();
    finding_after_fork();
    records_unlock();
}

static void start(void)
{
    KEEP_ERRNO;
    options_load();
    flush_start();
    pthread_atfork(before_fork, records_unlock, after_fork_in_child);
    started = true;
    options_complain();
}

void life_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void life_announce(struct driver *driver)
{
    KEEP_ERRNO;
    struct message message;
    if (options.log < LOG_INFO || atomic_exchange(&driver->announced, true) ||
        !message_begin(&message, "active"))
        return;
    const char *way = life_by_layer ? "layer" : life_by_dlsym ? "dlsym" : "symbols";
    message_text(&message, "mode %s, by %s, on %s", options_mode_name(),
                 life_by_layer   ? "loader layer"
                 : life_by_dlsym ? "dlsym"
                                 : "exported symbols",
                 driver->name);
    message_string(&message, "mode", options_mode_name());
    message_string(&message, "way", way);
    message_string(&message, "driver", driver->name);
    message_send(&message);
}

/* Runs as early in exit as can be arranged: drivers register handlers whenever they like, and the
 * last registered runs first. */
void life_before_exit(void)
{
    KEEP_ERRNO;
    static atomic_bool done;
    if (atomic_exchange(&done, true))
        return;
    if (!started) {
        /* Now, because programs close stderr in their exit handlers. */
        if (options.log >= LOG_INFO && !forked)
            finding_summary_unused();
    } else if (records_lock_at_exit()) {
        worker_stop(&timer_worker);
        flush_at_exit();
        records_unlock();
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

/* For when neither of those applies: as a layer, or on musl. */
void life_threads_started(void)
{
    static atomic_bool registered;
    if (!atomic_exchange(&registered, true))
        atexit(life_before_exit);
}

/* Late, so that what the program's own exit handlers release is counted. */
__attribute__((destructor)) static void unload(void)
{
    life_before_exit();
    if (started && options.audits && records_lock_at_exit()) {
        audit_at_exit();
        finding_summary();
        records_unlock();
    }
}

#ifdef __GLIBC__
static void replace_status(int status, UNUSED void *unused)
{
    if (status % 256 == 0 && finding_count) {
        fflush(NULL);
        _exit((int)options.error_exitcode);
    }
}
#endif

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    options_load();
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(before_main_thread_exits, NULL, &__dso_handle);
#ifdef __GLIBC__
    /* Registered before main, so it runs after every handler and destructor of the program's. */
    if (options.error_exitcode)
        on_exit(replace_status, NULL);
#endif
}

/* gcc's AddressSanitizer refuses to start behind a preload unless it is told that this is fine. */
const char *__asan_default_options(void);
EXPORT __attribute__((no_sanitize("address", "thread"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
