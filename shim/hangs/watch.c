/* A thread samples what the others are doing. They pay a few stores a call, and read no clock.
 *
 * That thread allocates nothing until it has something to report, since glibc would reserve a new
 * arena for it, of 64 MB. */
#include "hangs/watch.h"

#include "hangs/alarm.h"
#include "hangs/report.h"
#include "model/gate.h"
#include "os/worker.h"

#define LAST_LOOK_MS 50

static unsigned tick(struct worker *worker);
static struct worker watch = {
    .name = "clautoflush-dog", .loss = "a call that hangs will not be reported", .tick = tick};

/* The clock read `clock_ms` at `ticked_ms`, and runs on for at most `slack_ms`. A longer gap
 * between ticks means that the process was stopped, by a terminal or a debugger. It starts at 1, so
 * that 0 can mean never. */
static uint64_t clock_ms = 1, ticked_ms, slack_ms;

uint64_t watch_now(void)
{
    uint64_t elapsed = now_ms() - ticked_ms;
    return clock_ms + (elapsed < slack_ms ? elapsed : slack_ms);
}

static uint64_t nap_ms(void)
{
    uint64_t nap = options.hang_after_ms ? options.hang_after_ms / 8 + 1 : WORKER_NAP_MS;
    return nap < WORKER_NAP_MS ? nap : WORKER_NAP_MS;
}

static uint64_t advance_clock(uint64_t slack)
{
    clock_ms = watch_now();
    ticked_ms = now_ms();
    slack_ms = slack;
    return clock_ms;
}

static void end_call(struct thread *thread)
{
    alarm_end(&thread_notes(thread)->stopwatch, thread_notes(thread)->timed_call, thread->id);
    POKE(thread->wants_return, false);
}

static void call_ends(struct thread *self)
{
    lock();
    end_call(self);
    unlock();
}

/* A call inside this one tells more, unless this is a wait, whose report may end the process. A
 * courier that waits at a gate is doing what it was sent for. */
static bool deserves_report(const struct thread *thread)
{
    if (thread->is_ours)
        return thread->flushing && !thread->flushing->gate.edge;
    for (const struct thread *inner = threads; inner && !thread->wait.waiting; inner = inner->next)
        if (inner->outer == thread && PEEK(inner->call))
            return false;
    return true;
}

/* What one tick has seen. */
struct survey {
    bool needs_watching;
    bool thread_may_stall; /* A thread may be about to get a report of its own. */
};

static void sample_thread(struct thread *thread, uint64_t now, struct survey *survey)
{
    struct thread_notes *notes = thread_notes(thread);
    unsigned calls = PEEK(thread->calls);
    bool same_call = calls == notes->calls_sampled;
    notes->calls_sampled = calls;
    const struct api_row *call = PEEK(thread->call);
    if (!same_call || !call)
        end_call(thread);
    survey->needs_watching |= !same_call || (call && !thread->is_ours);
    if (call) {
        notes->timed_call = call;
        stopwatch_read(&notes->stopwatch, now);
    }
}

static void judge_thread(struct thread *thread, uint64_t now, struct survey *survey)
{
    struct stopwatch *stopwatch = &thread_notes(thread)->stopwatch;
    const struct api_row *call = thread_notes(thread)->timed_call;
    if (!stopwatch->running || !options.hang_after_ms || !deserves_report(thread))
        return;
    if (alarm_is_due(stopwatch, alarm_limit_ms(call), now)) {
        struct need whole;
        struct stall stall = stall_of_thread(thread, call, &whole);
        stall.waited_ms = now - stopwatch->since_ms;
        POKE(thread->wants_return, true);
        alarm_raise(&stall, stopwatch);
    }
    survey->thread_may_stall |= !stopwatch->alarm && now > stopwatch->since_ms;
    survey->needs_watching |= !alarm_has_reported(stopwatch);
}

static bool has_anyone_polled(void)
{
    static uint64_t sampled;
    uint64_t before = sampled;
    sampled = 0;
    for (const struct thread *thread = threads; thread; thread = thread->next)
        sampled += thread->queries;
    return sampled > before;
}

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t now = advance_clock(2 * nap_ms());
    struct survey survey = {.needs_watching = options.dump_signal,
                            .thread_may_stall = has_anyone_polled()};
    dump_signal_claim();
    progress_sample(now);
    for (struct thread *thread = threads; thread; thread = thread->next)
        sample_thread(thread, now, &survey);
    for (struct thread *thread = threads; thread; thread = thread->next)
        judge_thread(thread, now, &survey);
    survey.needs_watching |= watch_callbacks(now, survey.thread_may_stall);
    if (dump_signal_received())
        state_dump();

    if (survey.needs_watching && !threads_have_ended()) {
        thread_detours &= ~(unsigned)DETOUR_WATCH_DOZES;
        return (unsigned)nap_ms();
    }
    /* A call may have passed the test just before the flag went up, so there is one more look. */
    if (!(atomic_fetch_or(&thread_detours, DETOUR_WATCH_DOZES) & DETOUR_WATCH_DOZES))
        return LAST_LOOK_MS;

    /* The clock runs on for a while, so that a polling loop with long pauses is still timed. */
    advance_clock(options.hang_after_ms / 8);
    return 0;
}

void watch_wake(void)
{
    if (PEEK(thread_detours) & DETOUR_WATCH_DOZES) {
        thread_detours &= ~(unsigned)DETOUR_WATCH_DOZES;
        advance_clock(2 * nap_ms());
        worker_wake(&watch);
    }
}

/* A process that only lists platforms and devices gets no thread, unless its user wants detail. */
static void call_begins(UNUSED struct thread *self, const struct api_row *call)
{
    bool matters = call->kind != KIND_LISTING || options.log >= LOG_INFO || options.dump_signal;
    if (matters && PEEK(thread_detours) & DETOUR_WATCH_DOZES) {
        lock();
        watch_wake();
        unlock();
    }
}

static bool is_wanted(void)
{
    return options.hang_after_ms || options.dump_signal;
}

static void forked(void)
{
    worker_after_fork(&watch);
    alarm_after_fork();
    diagnose_after_fork();
    failures_after_fork();
    if (is_wanted())
        thread_detours |= DETOUR_WATCH_DOZES;
}

void hangs_start(void)
{
    bool is_serial = options.mode == MODE_SERIAL;
    bool names_failures = is_serial || (options.log >= LOG_INFO && options.mode != MODE_OFF);
    if (!is_wanted() && !names_failures)
        return;
    struct observer observer = {.forked = forked,
                                .queue_created = launches_open,
                                .launching = is_serial ? launches_note_in_thread : NULL,
                                .launched = launches_add,
                                .launch_returns = launches_remove,
                                .wait_failed = failures_add};
    places_add_hooks(&observer);
    if (is_wanted()) {
        observer.call_begins = call_begins;
        observer.call_ends = call_ends;
        observer.thread_ends = progress_at_thread_end;
        observer.courier_calls = watch_wake;
        observer.queried = watch_poll;
        observer.callback_begins = watch_callback_begins;
        observer.callback_ends = watch_callback_ends;
        thread_detours |= DETOUR_WATCH_DOZES;
    }
    observer_add(&observer);
    dump_signal_claim();
}
