#include "hangs/alarm.h"

#include <signal.h>
#include <stdlib.h>

#include "hangs/report.h"
#include "hangs/watch.h"

#define BUILD_FACTOR 10
#define AWAIT_REPORT_MS 5000

/* Alarms are numbered from 1, and only the latest are kept. So a stopwatch that names one needs no
 * cleaning up when its record is reused. */
static struct alarm {
    unsigned number;
    enum { UNDECIDED, REPORTED, POSTPONED, MERGED } state;
    unsigned merged_with; /* An earlier alarm has reported the same cause at the same site. */
    bool is_printing, has_ended;
    uint64_t cause, site_key;
    uint64_t retry_ms; /* If it is postponed or has ended, its stalls are due again at this time. */

    /* Until when others may be merged with it. A program can give up a polling loop unseen. */
    uint64_t open_until_ms;
} alarms[1024];

static unsigned last_number;
static struct condition report_done;

struct report_job {
    struct job job;
    unsigned alarm; /* 0 for a "slow" message */
    bool aborts;
    struct diagnosis *found;
    struct other_waiters others;
};

struct withdrawal_job {
    struct job job;
    unsigned alarm;
    const char *call;
    pid_t thread;
    uint64_t waited_ms;
};

static struct alarm *find(unsigned number)
{
    struct alarm *alarm = &alarms[number % COUNT(alarms)];
    return number && alarm->number == number ? alarm : NULL;
}

uint64_t alarm_limit_ms(const struct api_row *call)
{
    return (uint64_t)options.hang_after_ms * (call->kind == KIND_BUILD ? BUILD_FACTOR : 1);
}

bool alarm_is_due(struct stopwatch *stopwatch, uint64_t limit_ms, uint64_t now)
{
    if (!limit_ms || stopwatch_read(stopwatch, now) < limit_ms)
        return false;
    if (!stopwatch->alarm)
        return true;
    const struct alarm *alarm = find(stopwatch->alarm);
    if (alarm && alarm->state == MERGED && !alarm->has_ended)
        alarm = find(alarm->merged_with);
    if (!alarm) /* A thousand alarms have come since, so it is timed afresh. */
        *stopwatch = (struct stopwatch){0};
    return alarm && (alarm->has_ended || alarm->state == POSTPONED) && now >= alarm->retry_ms;
}

bool alarm_has_reported(const struct stopwatch *stopwatch)
{
    const struct alarm *alarm = find(stopwatch->alarm);
    return alarm && !alarm->has_ended && alarm->state == REPORTED;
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

static const struct alarm *earlier_report_like(const struct alarm *alarm)
{
    for (const struct alarm *other = alarms; other < alarms + COUNT(alarms); other++)
        if (other->state == REPORTED && !other->has_ended && other->cause == alarm->cause &&
            other->site_key == alarm->site_key && watch_now() < other->open_until_ms)
            return other;
    return NULL;
}

/* Returns the report's last line, or NULL if there is to be no report now. */
static const char *decide(const struct report_job *job)
{
    const struct stall *stall = &job->found->stall;
    struct alarm *alarm = find(job->alarm);
    if (job->aborts)
        return "Aborting, as --on-hang asks.";
    if (!alarm)
        return NULL;
    alarm->site_key = repeats_key(stall->kind, stall->call.call, stall->call.site);
    const struct alarm *earlier = earlier_report_like(alarm);
    if (earlier) {
        alarm->state = MERGED;
        alarm->merged_with = earlier->number;
        return NULL;
    }
    struct admission admission = repeats_admit(alarm->site_key, stall->waited_ms);
    alarm->state = admission.delay_ms ? POSTPONED : REPORTED;
    if (!alarm->has_ended)
        alarm->retry_ms = watch_now() + admission.delay_ms;
    if (stall->kind == STALL_POLL)
        alarm->open_until_ms = watch_now() + options.hang_after_ms;
    return admission.delay_ms              ? NULL
           : options.on_hang == HANG_ABORT ? "Not aborting, since the program may yet go on."
           : admission.limits_others ? "For a while, only much longer waits here will be reported."
                                     : "--hang-after=0 turns this report off.";
}

/* Behind a wrapper, all calls return to one address. So the stack is unwound first, which cannot be
 * done with the lock held, and only then is it known whether the site is a new one. */
static void run_report(struct job *base)
{
    enum { SLOW_TOPIC = STALL_CALLBACK + 1 };
    struct report_job *job = (struct report_job *)base;
    struct stall *stall = &job->found->stall;
    struct writer writer = {.symbols = options.log >= LOG_WARN ? symbols_open() : NULL};
    stall->call.site = writer_unwind(&writer, stall->call.site, &stall->anchor);

    lock();
    const char *last_line = job->alarm ? decide(job) : NULL;
    bool is_slow =
        !job->alarm &&
        !repeats_admit(repeats_key(SLOW_TOPIC, stall->call.call, stall->call.site), 0).delay_ms;
    unlock();

    if (is_slow)
        hang_print_slow(&writer, job->found);
    if (last_line && options.log >= LOG_WARN)
        hang_print(&writer, job->found, &job->others, last_line);
    if (job->aborts)
        abort_with_handler(NULL);
    symbols_close(writer.symbols);
    lock();
    if (find(job->alarm))
        find(job->alarm)->is_printing = false;
    lock_notify(&report_done);
    unlock();
    free(job->found);
    free(job);
}

/* Returns NULL when memory has run out. */
static struct report_job *defer_report(const struct diagnosis *found)
{
    struct report_job *job = calloc(1, sizeof *job);
    if (!job || !(job->found = diagnosis_copy(found))) {
        free(job);
        return NULL;
    }
    job->job.run = run_report;
    lock_defer(&job->job);
    return job;
}

/* Returns false if the stopwatch's stall has an alarm of its own, or is in a report already. */
static bool share(struct stopwatch *stopwatch, unsigned number)
{
    if ((stopwatch->alarm && !stopwatch->shares_alarm) || alarm_has_reported(stopwatch))
        return false;
    stopwatch_read(stopwatch, watch_now());
    stopwatch->alarm = number;
    stopwatch->shares_alarm = true;
    return true;
}

static void share_with_threads(struct report_job *job, uint64_t cause)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        struct thread_notes *notes = thread_notes(thread);
        const struct api_row *call = PEEK(thread->call);
        if (!call || thread == job->found->stall.record || !notes->stopwatch.running ||
            notes->calls_sampled != PEEK(thread->calls))
            continue;
        struct need whole;
        struct stall stall = stall_of_thread(thread, call, &whole);
        const struct diagnosis *found = diagnose(&stall);

        /* A report that ends nothing must not take the place of one that is to end the process. */
        bool is_covered = job->aborts || options.on_hang != HANG_ABORT || !may_abort(found);
        if (diagnosis_cause(found) != cause || !is_covered ||
            !share(&notes->stopwatch, job->alarm) || thread->is_ours)
            continue;
        if (job->others.count < OTHER_WAITERS_KEPT)
            job->others.first[job->others.count] =
                (struct waiter){thread->id, stall.call, stall.anchor};
        job->others.count++;
    }
}

/* While a thread is stalled, the pending callbacks are probably held up for the same reason. */
static void share_with_callbacks(const struct diagnosis *found, unsigned number)
{
    if (found->callback_record)
        share(&callback_notes(found->callback_record)->stopwatch, number);
    for (struct callback *callback = callbacks; callback; callback = callback->next)
        if (!callback->runner && found->stall.kind != STALL_POLL)
            share(&callback_notes(callback)->stopwatch, number);
}

/* Returns whether work has lately completed that may end the stall. -v then says so, once. */
static bool is_only_slow(const struct stall *stall, struct stopwatch *stopwatch)
{
    uint64_t progress_ms = progress_towards_end(stall), limit = options.hang_after_ms;
    if (!progress_ms || watch_now() - progress_ms >= limit)
        return false;

    /* Work that ended just as the wait began is not worth a message. */
    if (options.log >= LOG_INFO && !stopwatch->called_slow &&
        progress_ms > stopwatch->since_ms + limit / 2) {
        stopwatch->called_slow = true;
        defer_report(diagnose(stall));
    }
    return true;
}

void alarm_raise(const struct stall *stall, struct stopwatch *stopwatch)
{
    KEEP_ERRNO;
    if (is_only_slow(stall, stopwatch))
        return;
    const struct diagnosis *found = diagnose(stall);
    bool aborts = options.on_hang == HANG_ABORT && may_abort(found);
    last_number += last_number == UINT_MAX ? 2 : 1;
    struct alarm *alarm = &alarms[last_number % COUNT(alarms)];
    *alarm = (struct alarm){last_number, .cause = diagnosis_cause(found), .open_until_ms = NEVER};
    stopwatch->alarm = last_number;
    stopwatch->shares_alarm = false;

    struct report_job *job = defer_report(found);
    if (job) {
        job->alarm = last_number;
        job->aborts = aborts;
        alarm->is_printing = true;
        share_with_callbacks(found, last_number);
        if (stall->kind != STALL_POLL || aborts)
            share_with_threads(job, alarm->cause);
        return;
    }
    static struct job last_resort = {.run = abort_with_handler};
    static bool is_aborting;
    alarm->state = POSTPONED;
    alarm->retry_ms = watch_now() + options.hang_after_ms;
    if (aborts && !is_aborting)
        lock_defer(&last_resort);
    is_aborting |= aborts;
}

/* It waits for the report, so that this comes second and the program does not exit before it. */
static void run_withdrawal(struct job *base)
{
    struct withdrawal_job *job = (struct withdrawal_job *)base;
    uint64_t deadline = now_ms() + AWAIT_REPORT_MS;
    lock();
    const struct alarm *alarm;
    while ((alarm = find(job->alarm)) && alarm->is_printing &&
           wait_relocking(&report_done, deadline))
        ;
    bool was_reported = alarm && alarm->state == REPORTED;
    if (alarm)
        repeats_note_end(alarm->site_key, job->waited_ms);
    unlock();
    if (was_reported && options.log >= LOG_WARN)
        hang_print_withdrawal(job->call, job->thread, job->waited_ms);
    free(job);
}

void alarm_end(struct stopwatch *stopwatch, const struct api_row *call, pid_t thread)
{
    struct alarm *alarm = stopwatch->shares_alarm ? NULL : find(stopwatch->alarm);
    uint64_t since_ms = stopwatch->since_ms;
    *stopwatch = (struct stopwatch){0};
    if (!alarm)
        return;

    /* The stalls that shared the alarm get a whole limit in which to end too. */
    KEEP_ERRNO;
    alarm->has_ended = true;
    alarm->retry_ms = watch_now() + options.hang_after_ms;
    struct withdrawal_job *job = malloc(sizeof *job);
    if (job) {
        *job = (struct withdrawal_job){
            {run_withdrawal, NULL}, alarm->number, call->name, thread, watch_now() - since_ms};
        lock_defer(&job->job);
    }
}

void alarm_after_fork(void)
{
    if (last_number)
        memset(alarms, 0, sizeof alarms);
    repeats_after_fork();
}
