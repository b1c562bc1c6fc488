/* A thread samples what the others are doing. They pay a few stores a call, and read no clock. */
#include "hangs/watch.h"

#include <signal.h>

#include "base/worker.h"
#include "hangs/hang.h"
#include "model/demand.h"
#include "model/gate.h"

#define BUILD_FACTOR 10
#define LAST_LOOK_MS 50

static unsigned tick(struct worker *worker);
static struct worker watch = {
    .name = "clautoflush-dog", .loss = "a call that hangs will not be reported", .tick = tick};

/* The clock read `clock_ms` at `ticked_ms`, and runs on for at most `slack_ms`. A longer gap
 * between ticks means that the process was stopped, by a terminal or a debugger. */
static uint64_t clock_ms, ticked_ms, slack_ms;

static uint64_t progress_ms, completions_seen, queries_seen; /* of the whole process */
static atomic_bool dump_requested;
static struct sigaction earlier_action;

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
        *stopwatch = (struct stopwatch){.running = true, .since_ms = now};
    return now - stopwatch->since_ms;
}

static void end_call(struct thread *thread)
{
    struct stopwatch *stopwatch = &thread->stopwatch;
    if (stopwatch->running)
        alarm_ended(thread->reported_call, thread->id, watch_now() - stopwatch->since_ms,
                    stopwatch->reported);
    *stopwatch = (struct stopwatch){0};
    POKE(thread->reported, false);
}

void watch_withdraw(struct thread *self)
{
    end_call(self);
}

/* The pending callbacks are probably stuck for the same reason. */
static void raise_alarm(const struct stall *stall)
{
    alarm_raise(stall);
    for (struct callback *callback = callbacks; callback; callback = callback->next)
        if (!callback->runner)
            callback->stopwatch = (struct stopwatch){true, true, callback->stopwatch.since_ms};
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
        stall.anchor = thread_anchor(thread, caller);
    struct queue *queue =
        thread->flushing ? thread->flushing : queue_lookup((cl_command_queue)PEEK(thread->object));
    struct need whole;
    if (queue && (thread->flushing || !wait->waiting)) {
        whole = queue_whole(queue);
        stall.needs = &whole;
        stall.count = 1;
    }
    thread->stopwatch.reported = true;
    thread->reported_call = call;
    POKE(thread->reported, true);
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
    bool same_call = atomic_exchange(&thread->sampled, true);
    const struct api_row *call = PEEK(thread->call);
    if (!same_call || !call)
        end_call(thread);
    survey->busy |= !same_call || (call && !thread->is_ours);
    if (!call || !options.hang_after_ms)
        return;
    uint64_t waited = elapsed(&thread->stopwatch, now), limit = alarm_limit_ms();
    if (thread->stopwatch.reported || !deserves_report(thread))
        return;
    if (waited / (call->kind == KIND_BUILD ? BUILD_FACTOR : 1) >= limit)
        report_call(thread, call, waited);
    else
        survey->pressed |= waited > 0;
    survey->busy |= !thread->stopwatch.reported;
}

static void report_callback(struct callback *callback, uint64_t waited)
{
    const struct thread *runner = callback->runner;
    callback->stopwatch.reported = callback->announced = true;
    raise_alarm(&(struct stall){.kind = runner ? STALL_CALLBACK : STALL_PENDING,
                                .call = {&api_rows[API_clSetEventCallback], callback->site, NULL},
                                .thread = runner ? runner->id : callback->setter_id,
                                .waited_ms = waited,
                                .record = runner,
                                .needs = &callback->need,
                                .count = callback_has_need(callback)});
}

/* A callback may be pending for as long as it likes while other work completes. */
static void visit_callbacks(uint64_t now, struct survey *survey)
{
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        if (callback->stopwatch.reported || callback->inherited)
            continue;
        uint64_t waited = elapsed(&callback->stopwatch, now);
        bool is_overdue = waited >= alarm_limit_ms() &&
                          (callback->runner ? !PEEK(callback->runner->reported)
                                            : now - progress_ms >= alarm_limit_ms());
        if (is_overdue && !survey->pressed)
            report_callback(callback, waited);
        survey->busy |= alarm_limit_ms() != NEVER;
    }
}

void watch_callback_done(const struct callback *callback)
{
    completions_seen--; /* which counts as progress at the next tick */
    if (callback->announced)
        alarm_ended(&api_rows[API_clSetEventCallback], callback->setter_id,
                    watch_now() - callback->stopwatch.since_ms, true);
}

static void notice_progress(uint64_t now, struct survey *survey)
{
    uint64_t queries = 0;
    bool progressed = completions_seen != demand_completions;
    for (struct thread *thread = threads; thread; thread = thread->next) {
        queries += thread->queries;
        progressed |= thread->progress != thread->progress_sampled;
        thread->progress_sampled = thread->progress;
    }
    if (progressed)
        progress_ms = now;
    survey->pressed |= queries > queries_seen;
    completions_seen = demand_completions;
    queries_seen = queries;
}

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t now = wind_clock(2 * nap_ms());
    struct survey survey = {.busy = options.dump_signal};
    notice_progress(now, &survey);
    for (struct thread *thread = threads; thread; thread = thread->next)
        visit_thread(thread, now, &survey);
    visit_callbacks(now, &survey);
    if (atomic_exchange(&dump_requested, false))
        state_dump();

    if (survey.busy && !threads_have_ended()) {
        thread_detours &= ~(unsigned)DETOUR_DOZING;
        return (unsigned)nap_ms();
    }
    /* A call may have passed the test just before the flag went up, so there is one more look. */
    if (!(atomic_fetch_or(&thread_detours, DETOUR_DOZING) & DETOUR_DOZING))
        return LAST_LOOK_MS;
    wind_clock(options.hang_after_ms / 8); /* so that a slow polling loop is still timed */
    return 0;
}

void watch_wake(void)
{
    if (atomic_fetch_and(&thread_detours, ~(unsigned)DETOUR_DOZING) & DETOUR_DOZING) {
        wind_clock(2 * nap_ms());
        worker_wake(&watch);
    }
}

static void request_dump(int number, siginfo_t *info, void *context)
{
    dump_requested = true;
    if (earlier_action.sa_flags & SA_SIGINFO)
        earlier_action.sa_sigaction(number, info, context);
    else if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN)
        earlier_action.sa_handler(number);
}

void watch_start(void)
{
    if (options.hang_after_ms || options.dump_signal)
        thread_detours |= DETOUR_DOZING;
    struct sigaction action = {.sa_sigaction = request_dump, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (options.dump_signal)
        sigaction((int)options.dump_signal, &action, &earlier_action);
}

void watch_after_fork(void)
{
    worker_after_fork(&watch);
    alarm_after_fork();
    hang_diagnose_after_fork();
    if (options.hang_after_ms || options.dump_signal)
        thread_detours |= DETOUR_DOZING;
}
