/* The library's place in the life of the process. */
#include "life.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "audit.h"
#include "base/log.h"
#include "entry/exit_status.h"
#include "flush.h"
#include "timer.h"
#include "watch.h"

extern void *__dso_handle;
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

atomic_bool life_by_layer, life_by_dlsym;
static atomic_bool started, forked;

static void before_fork(void)
{
    lock();
    worker_await(&timer_worker); /* a driver's lock that it held would stay locked in the child */
}

static void after_fork_in_child(void)
{
    forked = true;
    worker_after_fork(&timer_worker);
    watch_after_fork();
    flush_after_fork();
    finding_after_fork();
    unlock();
}

static void start(void)
{
    KEEP_ERRNO;
    options_load();
    flush_start();
    pthread_atfork(before_fork, unlock, after_fork_in_child);
    started = true;
    options_complain();
    site_start();
    finding_start();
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
    } else if (lock_or_give_up()) {
        worker_stop(&timer_worker);
        flush_at_exit();
        unlock();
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
    if (started && options.audits && lock_or_give_up()) {
        audit_at_exit();
        unlock();
        finding_summary(flush_count);
    }
    exit_status_finish();
}

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    options_load();
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(before_main_thread_exits, NULL, &__dso_handle);
    exit_status_start();
}

/* gcc's AddressSanitizer refuses to start behind a preload unless it is told that this is fine. */
const char *__asan_default_options(void);
EXPORT __attribute__((no_sanitize("address", "thread"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
