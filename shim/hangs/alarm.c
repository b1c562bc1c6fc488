/* Decides whether a stall gets a report, and whether that ends the process. */
#include <signal.h>
#include <stdlib.h>

#include "hangs/hang.h"
#include "os/lock.h"

/* After the first few reports, only a stall twice as long as any that has ended gets one. */
#define FREE_REPORTS 3
#define MAX_REPORTS 10
#define BUILD_FACTOR 10
#define AWAIT_MS 5000

struct alarm {
    struct job job;
    struct diagnosis found;
};

struct withdrawal {
    struct job job;
    const char *call;
    pid_t thread;
    uint64_t waited_ms;
};

static unsigned reports, printing;
static unsigned idle_reports; /* under ON_HANG=abort, those that ended nothing */
static uint64_t longest_ms;
static struct condition printed;

uint64_t alarm_limit_ms(void)
{
    if (reports >= MAX_REPORTS || !options.hang_after_ms)
        return NEVER;
    return reports >= FREE_REPORTS && 2 * longest_ms > options.hang_after_ms
               ? 2 * longest_ms
               : options.hang_after_ms;
}

uint64_t alarm_weigh(const struct api_row *call, uint64_t waited_ms)
{
    return call->kind == KIND_BUILD ? waited_ms / BUILD_FACTOR : waited_ms;
}

/* A wait, or a loop on an unfinished event, shows that the program cannot go on. A slow call, a
 * callback and a look at an event that has ended do not, so there the fault must be certain. */
static bool may_abort(const struct diagnosis *found)
{
    const struct stall *stall = &found->stall;
    switch (stall->kind) {
    case STALL_WAIT:
        return true;
    case STALL_POLL:
        return !stall->ended || (stall->status < 0 && stall->only_polls);
    case STALL_CALL:
        return !stall->inserted_flush &&
               (found->verdict == HANG_USER_EVENT_RELEASED || found->verdict == HANG_CYCLE);
    default:
        return false;
    }
}

/* Our threads block every signal, and abort() then skips the program's handler in newer glibc. */
static void abort_with_handler(UNUSED struct job *job)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGABRT);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    abort();
}

static void print(struct job *job)
{
    struct alarm *alarm = (struct alarm *)job;
    if (options.log >= LOG_WARN)
        hang_print(&alarm->found);
    if (alarm->found.aborts)
        abort_with_handler(NULL);
    free(alarm);
    lock();
    printing--;
    lock_notify(&printed);
    unlock();
}

void alarm_raise(const struct stall *stall)
{
    KEEP_ERRNO;
    struct alarm *alarm = calloc(1, sizeof *alarm);
    if (!alarm) {
        static struct job last_resort = {.run = abort_with_handler};
        if (options.on_hang == HANG_ABORT && stall->kind == STALL_WAIT)
            lock_defer(&last_resort);
        return;
    }
    struct diagnosis *found = &alarm->found;
    found->stall = *stall;
    hang_diagnose(found);
    found->aborts = options.on_hang == HANG_ABORT && may_abort(found);

    /* Reports that end nothing must not use up, or put off, the one that is to end the process. */
    if (options.on_hang != HANG_ABORT) {
        reports++;
    } else if (!found->aborts && ++idle_reports > FREE_REPORTS) {
        free(alarm);
        return;
    }
    found->tightens = reports == FREE_REPORTS;
    found->last = reports == MAX_REPORTS;
    printing++;
    alarm->job.run = print;
    lock_defer(&alarm->job);
}

static void withdraw(struct job *job)
{
    struct withdrawal *withdrawal = (struct withdrawal *)job;
    uint64_t deadline = now_ms() + AWAIT_MS;
    lock();
    while (printing && wait_relocking(&printed, deadline)) /* so that the report comes first */
        ;
    unlock();
    hang_print_withdrawal(withdrawal->call, withdrawal->thread, withdrawal->waited_ms);
    free(withdrawal);
}

void alarm_ended(const struct api_row *call, pid_t thread, uint64_t waited_ms, bool reported)
{
    KEEP_ERRNO;
    if ((reported || reports >= FREE_REPORTS) && alarm_weigh(call, waited_ms) > longest_ms)
        longest_ms = alarm_weigh(call, waited_ms);
    struct withdrawal *withdrawal =
        reported && idle_reports <= FREE_REPORTS ? malloc(sizeof *withdrawal) : NULL;
    if (withdrawal) {
        *withdrawal = (struct withdrawal){{withdraw, NULL}, call->name, thread, waited_ms};
        lock_defer(&withdrawal->job);
    }
}

void alarm_after_fork(void)
{
    reports = idle_reports = printing = 0;
    longest_ms = 0;
}
