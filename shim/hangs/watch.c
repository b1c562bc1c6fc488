/* A thread samples what the others are doing. They pay a few stores a call, and read no clock. */
#include "hangs/watch.h"

#include "hangs/hang.h"
#include "model/demand.h"
#include "model/gate.h"
#include "os/worker.h"

#define LAST_LOOK_MS 50

static unsigned tick(struct worker *worker);
static struct worker watch = {
    .name = "clautoflush-dog", .loss = "a call that hangs will not be reported", .tick = tick};

/* The clock read `clock_ms` at `ticked_ms`, and runs on for at most `slack_ms`. A longer gap
 * between ticks means that the process was stopped, by a terminal or a debugger. */
static uint64_t clock_ms, ticked_ms, slack_ms;

static uint64_t progress_ms, completions_seen, queries_seen; /* of the whole process */
static bool callback_returned;                               /* since the last tick */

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

static uint64_t wind_clock(uint64_t slack)
{
    clock_ms = watch_now();
    ticked_ms = now_ms();
    slack_ms = slack;
    return clock_ms;
}

static uint64_t elapsed(struct stopwatch *stopwatch, uint64_t now)
{
    if (!stopwatch->running)
        stopwatch->since_ms = now;
    stopwatch->running = true;
    return now - stopwatch->since_ms;
}

/* While a report stands, the pending callbacks are probably stuck for the same reason. Once it is
 * withdrawn, they get a whole limit to follow. */
static void mute_pending_callbacks(bool mute)
{
    progress_ms = watch_now();
    for (struct callback *callback = callbacks; callback; callback = callback->next)
        if (!callback->runner && !callback_notes(callback)->announced)
            callback_notes(callback)->stopwatch.reported = mute;
}

static void end_call(struct thread *thread)
{
    struct stopwatch *stopwatch = &thread_notes(thread)->stopwatch;
    if (stopwatch->reported)
        mute_pending_callbacks(false);
    if (stopwatch->running)
        alarm_ended(thread_notes(thread)->timed_call, thread->id, watch_now() - stopwatch->since_ms,
                    stopwatch->reported);
    *stopwatch = (struct stopwatch){0};
    POKE(thread->wants_return, false);
}

static void call_ends(struct thread *self)
{
    lock();
    end_call(self);
    unlock();
}

static void raise_alarm(const struct stall *stall)
{
    alarm_raise(stall);
    mute_pending_callbacks(true);
}

static void report_call(struct thread *thread, const struct api_row *call, uint64_t waited)
{
    const struct waiting *wait = &thread->wait;
    const void *caller = PEEK(thread->caller);
    struct stall stall = {.kind = wait->waiting && !thread->flushing ? STALL_WAIT : STALL_CALL,
                          .call = {call, wait->waiting ? wait->site : caller, NULL},
                          .thread = thread->id,
                          .waited_ms = waited,
                          .inserted_flush = thread->flushing,
                          .record = thread,
                          .needs = wait->needs,
                          .count = wait->count};
    if (stall.call.site == caller)
        stall.anchor = thread_anchor(thread);
    struct queue *queue =
        thread->flushing ? thread->flushing : queue_lookup((cl_command_queue)PEEK(thread->object));
    struct need whole;
    if (queue && (thread->flushing || !wait->waiting)) {
        whole = queue_whole(queue);
        /* An enqueue may be held up by the wait list of the command that it is adding. */
        whole.pos += !thread->flushing && call->kind != KIND_OTHER && call->kind != KIND_FINISH;
        stall.needs = &whole;
        stall.count = 1;
    }
    thread_notes(thread)->stopwatch.reported = true;
    POKE(thread->wants_return, true);
    raise_alarm(&stall);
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

struct survey {
    bool busy;    /* there is something to keep watching */
    bool pressed; /* a thread may be about to get a report of its own */
};

static void visit_thread(struct thread *thread, uint64_t now, struct survey *survey)
{
    unsigned calls = PEEK(thread->calls);
    bool same_call = calls == thread_notes(thread)->calls_sampled;
    thread_notes(thread)->calls_sampled = calls;
    const struct api_row *call = PEEK(thread->call);
    if (!same_call || !call)
        end_call(thread);
    survey->busy |= !same_call || (call && !thread->is_ours);
    if (!call)
        return;
    thread_notes(thread)->timed_call = call;
    uint64_t waited = elapsed(&thread_notes(thread)->stopwatch, now), limit = alarm_limit_ms();
    if (thread_notes(thread)->stopwatch.reported || !options.hang_after_ms ||
        !deserves_report(thread))
        return;
    if (alarm_weigh(call, waited) >= limit)
        report_call(thread, call, waited);
    else
        survey->pressed |= waited > 0;
    survey->busy |= !thread_notes(thread)->stopwatch.reported;
}

static void report_callback(struct callback *callback, uint64_t waited)
{
    const struct thread *runner = callback->runner;
    callback_notes(callback)->stopwatch.reported = callback_notes(callback)->announced = true;
    callback_notes(callback)->announced_since_ms = callback_notes(callback)->stopwatch.since_ms;
    raise_alarm(&(struct stall){.kind = runner ? STALL_CALLBACK : STALL_PENDING,
                                .call = callback_origin(callback),
                                .thread = runner ? runner->id : callback->setter_id,
                                .waited_ms = waited,
                                .record = runner ? callback_calls(callback) : NULL,
                                .callback = runner ? callback : NULL,
                                .needs = &callback->need,
                                .count = callback_has_need(callback)});
}

/* A thread's own report tells more than a callback's, so it goes first. But a program that keeps
 * polling must not put off for ever the report of a callback that does not return. */
static bool is_overdue(const struct callback *callback, uint64_t waited, uint64_t now,
                       const struct survey *survey)
{
    uint64_t limit = alarm_limit_ms();
    const struct thread *calls = callback->runner ? callback_calls(callback) : NULL;
    if (callback->runner)
        return !(calls && PEEK(calls->wants_return)) && waited / (survey->pressed ? 2 : 1) >= limit;
    /* A callback may be pending for as long as it likes while other work completes. */
    return !survey->pressed && waited >= limit && now - progress_ms >= limit;
}

static void visit_callbacks(uint64_t now, struct survey *survey)
{
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        struct callback_notes *notes = callback_notes(callback);
        if (callback->runner && !notes->seen_running) {
            notes->seen_running = true;
            notes->stopwatch = (struct stopwatch){0};
        }
        uint64_t waited = elapsed(&callback_notes(callback)->stopwatch, now);
        if (callback_notes(callback)->stopwatch.reported || callback->inherited)
            continue;
        if (is_overdue(callback, waited, now, survey))
            report_callback(callback, waited);
        survey->busy |= alarm_limit_ms() != NEVER;
    }
}

static void withdraw_callback(struct callback *callback)
{
    if (!callback_notes(callback)->announced)
        return;
    callback_notes(callback)->announced = false;
    mute_pending_callbacks(false);
    alarm_ended(callback_origin(callback).call, callback->setter_id,
                watch_now() - callback_notes(callback)->announced_since_ms, true);
}

static void callback_ends(struct callback *callback)
{
    callback_returned = true;
    if (PEEK(callback_notes(callback)->announced))
        withdraw_callback(callback);
}

static void notice_progress(uint64_t now, struct survey *survey)
{
    uint64_t queries = 0;
    bool progressed = callback_returned || completions_seen != demand_completions;
    for (struct thread *thread = threads; thread; thread = thread->next) {
        queries += thread->queries;
        progressed |= thread->progress != thread_notes(thread)->progress_sampled;
        thread_notes(thread)->progress_sampled = thread->progress;
    }
    if (progressed)
        progress_ms = now;
    survey->pressed |= queries > queries_seen;
    callback_returned = false;
    completions_seen = demand_completions;
    queries_seen = queries;
}

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t now = wind_clock(2 * nap_ms());
    struct survey survey = {.busy = options.dump_signal};
    dump_signal_claim();
    notice_progress(now, &survey);
    for (struct thread *thread = threads; thread; thread = thread->next)
        visit_thread(thread, now, &survey);
    visit_callbacks(now, &survey);
    if (dump_signal_received())
        state_dump();

    if (survey.busy && !threads_have_ended()) {
        thread_detours &= ~(unsigned)DETOUR_WATCH_DOZES;
        return (unsigned)nap_ms();
    }
    /* A call may have passed the test just before the flag went up, so there is one more look. */
    if (!(atomic_fetch_or(&thread_detours, DETOUR_WATCH_DOZES) & DETOUR_WATCH_DOZES))
        return LAST_LOOK_MS;
    wind_clock(options.hang_after_ms / 8); /* so that a slow polling loop is still timed */
    return 0;
}

/* The watch dozes while no thread uses OpenCL. */
static void wake_locked(void)
{
    if (atomic_fetch_and(&thread_detours, ~(unsigned)DETOUR_WATCH_DOZES) & DETOUR_WATCH_DOZES) {
        wind_clock(2 * nap_ms());
        worker_wake(&watch);
    }
}

static void wake(void)
{
    lock();
    wake_locked();
    unlock();
}

/* A process that only lists platforms and devices gets no thread, unless its user wants detail. */
static void call_begins(UNUSED struct thread *self, const struct api_row *call)
{
    bool matters = call->kind != KIND_LISTING || options.log >= LOG_INFO || options.dump_signal;
    if (matters && PEEK(thread_detours) & DETOUR_WATCH_DOZES)
        wake();
}

/* Once the callback has woken the program, that may exit before we say anything more. */
static void callback_begins(struct callback *callback)
{
    if (PEEK(thread_detours) & DETOUR_WATCH_DOZES)
        wake();
    if (PEEK(callback_notes(callback)->announced)) {
        lock();
        withdraw_callback(callback);
        unlock();
    }
}

static void forked(void)
{
    worker_after_fork(&watch);
    alarm_after_fork();
    hang_diagnose_after_fork();
    thread_detours |= DETOUR_WATCH_DOZES;
}

void hangs_start(void)
{
    if (!options.hang_after_ms && !options.dump_signal)
        return;
    observer_add(&(struct observer){
        .forked = forked,
        .call_begins = call_begins,
        .call_ends = call_ends,
        .courier_calls = wake_locked,
        .queue_created = launches_open,
        .launched = launches_add,
        .queried = watch_poll,
        .callback_begins = callback_begins,
        .callback_ends = callback_ends,
    });
    thread_detours |= DETOUR_WATCH_DOZES;
    dump_signal_claim();
}
