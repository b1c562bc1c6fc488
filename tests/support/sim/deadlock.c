/* Blocking, polling, and the verdict that neither can end.
 *
 * /proc shows one thread at a time, so a single look could miss a thread that wakes another and
 * then sleeps. The verdict needs two looks in a row that find the same threads stuck, with no
 * context switch of a sleeper in between, and with every poller having polled on. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core.h"

#define LOOK_EVERY_NS 5000000
#define POLLS_BETWEEN_LOOKS 10
#define WITHHELD_FOR_MS 2000 /* how long the library may keep a finished answer from a poller */

struct waiter {
    long thread;
    unsigned long changes; /* as it last saw them */
    unsigned polls;
    struct waiter *prev, *next;
};

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct waiter *blocked;
static struct waiter pollers[256];
static unsigned poller_count;
static unsigned long changes, last_look;
static uint64_t quiet_since, looked_at;
static bool poller_had_finished_answer;

static long this_thread(void)
{
    return syscall(SYS_gettid);
}

void note_change(void)
{
    changes++;
    poller_count = 0;
    poller_had_finished_answer = false;
    quiet_since = last_look = 0;
    if (blocked)
        pthread_cond_broadcast(&changed);
}

static void read_about(long thread, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld/%s", thread, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static bool flushes_late(long thread)
{
    char name[32];
    read_about(thread, "comm", name, sizeof name);
    return !strcmp(name, "clautoflush-tmr\n") || !strcmp(name, "clautoflush-run\n") ||
           !strcmp(name, "clautoflush-cb\n") || !strcmp(name, "clautoflush\n");
}

/* Whether the thread sleeps until another wakes it, other than for our lock. */
static bool sleeps_for_good(long thread)
{
    char text[4096], *rest = text;
    read_about(thread, "status", text, sizeof text);
    if (strstr(text, "State:\tZ"))
        return true;
    bool never_flushes = strstr(text, "Name:\tclautoflush") && !flushes_late(thread);

    enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, FIELDS };
    unsigned long long call[FIELDS];
    read_about(thread, "syscall", text, sizeof text);
    for (int i = 0; i < FIELDS; i++)
        call[i] = strtoull(rest, &rest, 0);
    enum { FUTEX_WAIT = 0, FUTEX_WAIT_BITSET = 9 }; /* musl-gcc sees no kernel headers */
    bool futex = call[NUMBER] == SYS_futex;
#ifdef SYS_futex_time64
    futex |= call[NUMBER] == SYS_futex_time64;
#endif
    unsigned long long operation = call[OPERATION] & 127;
    return futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           (!call[TIMEOUT] || never_flushes) && call[ADDRESS] - (uintptr_t)&lock >= sizeof lock;
}

static unsigned long context_switches(long thread)
{
    const char *label = "\nvoluntary_ctxt_switches:";
    char text[4096];
    read_about(thread, "status", text, sizeof text);
    const char *line = strstr(text, label);
    return line ? strtoul(line + strlen(label), NULL, 10) : 0;
}

static struct waiter *poller(long thread)
{
    for (unsigned i = 0; i < poller_count; i++)
        if (pollers[i].thread == thread)
            return &pollers[i];
    return NULL;
}

/* 0 if the thread is able, and otherwise a number that changes if it has stirred. */
static unsigned long stuck(long thread, bool *polls)
{
    for (const struct waiter *waiter = blocked; waiter; waiter = waiter->next)
        if (waiter->thread == thread)
            return waiter->changes == changes;
    const struct waiter *polling = poller(thread);
    if (polling && polling->polls >= SIM_POLLS && !flushes_late(thread))
        return *polls = true;
    unsigned long switches = context_switches(thread);
    return sleeps_for_good(thread) ? 2 + switches : 0;
}

/* 0 if some thread is able, and otherwise a digest of them all. */
static unsigned long look(bool *polls)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return 0;
    unsigned long digest = 1;
    for (const struct dirent *entry; digest && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        unsigned long state = thread ? stuck(thread, polls) : 1;
        digest = state ? (digest * 1000003 + state) * 1000003 + (unsigned long)thread : 0;
    }
    closedir(threads);
    return digest;
}

static _Noreturn void report(const char *why)
{
    dprintf(STDERR_FILENO, "sim: deadlock: %s %s\n",
            current_call ? current_call : "a wait outside OpenCL", why);
    _exit(SIM_DEADLOCK);
}

static void check(void)
{
    uint64_t now = now_ns();
    if (!quiet_since || work_is_ready())
        quiet_since = now;
    if (now - quiet_since < LOOK_EVERY_NS || now - looked_at < LOOK_EVERY_NS)
        return;
    if (now - quiet_since > settings.patience_ms * 1000000ULL)
        report("has seen no change for SIM_PATIENCE_MS");

    int saved = errno;
    bool polls = false;
    unsigned long digest = look(&polls);
    errno = saved;
    looked_at = now;
    if (!digest)
        return;
    uint64_t poll_ms = settings.poll_ms + (poller_had_finished_answer ? WITHHELD_FOR_MS : 0);
    if (digest == last_look && (!polls || now - quiet_since > poll_ms * 1000000))
        report("can never end");
    last_look = digest;
    for (unsigned i = 0; i < poller_count; i++)
        if (pollers[i].polls >= SIM_POLLS)
            pollers[i].polls = SIM_POLLS - POLLS_BETWEEN_LOOKS;
}

void note_poll(void)
{
    if (!settings.reports_deadlock)
        return;
    long thread = this_thread();
    struct waiter *polling = poller(thread);
    if (!polling && poller_count < COUNT(pollers))
        *(polling = &pollers[poller_count++]) = (struct waiter){.thread = thread};
    if (polling && ++polling->polls >= SIM_POLLS)
        check();
}

void note_finished_answer(void)
{
    const struct waiter *polling = poller_count ? poller(this_thread()) : NULL;
    poller_had_finished_answer |= polling && polling->polls >= SIM_POLLS - POLLS_BETWEEN_LOOKS;
}

void await_change(void)
{
    struct waiter waiter = {.thread = this_thread(), .changes = changes};
    DL_APPEND(blocked, &waiter);
    while (waiter.changes == changes && settings.reports_deadlock) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += LOOK_EVERY_NS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if (pthread_cond_timedwait(&changed, &lock, &until) == ETIMEDOUT)
            check();
    }
    while (waiter.changes == changes)
        pthread_cond_wait(&changed, &lock);
    DL_DELETE(blocked, &waiter);
}

void deadlock_after_fork(void)
{
    pthread_cond_init(&changed, NULL);
    blocked = NULL;
    note_change();
}
