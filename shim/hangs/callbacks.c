/* Times the program's callbacks: how long each is pending, and then how long it runs. */
#include "hangs/alarm.h"
#include "hangs/watch.h"

void watch_note_failure(const struct need *need)
{
    if (need->queue && queue_notes(need->queue)->seen_to_fail < need->pos)
        queue_notes(need->queue)->seen_to_fail = need->pos;
}

/* Some drivers never call back for a cancelled command. But where nothing has failed, a callback
 * that is missing after a wait has been lost by the driver, and the program may be stuck on it. */
bool callback_is_superseded(const struct callback *callback)
{
    const struct need *need = &callback->need;
    if (callback->runner || !callback_has_need(callback))
        return false;
    if (need->user) {
        const struct event *event = event_lookup(need->user->handle);
        bool is_held = event && event->need.user == need->user && need->user->references;
        return need->user->status < 0 && (!is_held || event_was_awaited(event));
    }
    return need->pos <= queue_notes(need->queue)->seen_to_fail ||
           (need->pos <= need->queue->demand.waited && user_events_failed);
}

static void raise_alarm(struct callback *callback, uint64_t waited)
{
    const struct thread *runner = callback->runner;
    struct callback_notes *notes = callback_notes(callback);
    notes->has_own_alarm = true;
    alarm_raise(&(struct stall){.kind = runner ? STALL_CALLBACK : STALL_PENDING,
                                .call = callback_origin(callback),
                                .thread = runner ? runner->id : callback->setter_id,
                                .waited_ms = waited,
                                .record = runner ? callback_calls(callback) : NULL,
                                .callback = runner ? callback : NULL,
                                .needs = &callback->need,
                                .count = callback_has_need(callback)},
                &notes->stopwatch);
}

/* A thread's own report tells more than a callback's, so it goes first. But a program that keeps
 * polling must not put off for ever the report of a callback that does not return. */
static bool is_overdue(struct callback *callback, uint64_t now, bool thread_may_stall)
{
    struct stopwatch *stopwatch = &callback_notes(callback)->stopwatch;
    uint64_t limit = options.hang_after_ms;
    if (callback->runner) {
        const struct thread *calls = callback_calls(callback);
        return !(calls && thread_notes(calls)->stopwatch.alarm) &&
               alarm_is_due(stopwatch, thread_may_stall ? 2 * limit : limit, now);
    }
    /* A callback may be pending for as long as it likes while other work completes. */
    return !thread_may_stall && now - progress_of_process() >= limit &&
           alarm_is_due(stopwatch, limit, now);
}

static void end_stopwatch(struct callback *callback)
{
    callback_notes(callback)->has_own_alarm = false;
    alarm_end(&callback_notes(callback)->stopwatch, callback_origin(callback).call,
              callback->setter_id);
}

bool watch_callbacks(uint64_t now, bool thread_may_stall)
{
    bool may_stall = false;
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        struct callback_notes *notes = callback_notes(callback);
        if (callback->runner && !notes->seen_running) {
            notes->seen_running = true;
            end_stopwatch(callback);
        }
        uint64_t waited = stopwatch_read(&notes->stopwatch, now);
        if (callback->inherited || callback_is_superseded(callback) || !options.hang_after_ms)
            continue;
        if (is_overdue(callback, now, thread_may_stall))
            raise_alarm(callback, waited);
        may_stall |= !alarm_has_reported(&notes->stopwatch);
    }
    return may_stall;
}

/* The report is withdrawn before the callback runs, since that may make the program exit. */
static NOINLINE void begin_slowly(struct callback *callback)
{
    lock();
    watch_wake();
    if (!callback_notes(callback)->seen_running)
        end_stopwatch(callback);
    unlock();
}

void watch_callback_begins(struct callback *callback)
{
    if (PEEK(thread_detours) & DETOUR_WATCH_DOZES || PEEK(callback_notes(callback)->has_own_alarm))
        begin_slowly(callback);
}

void watch_callback_ends(struct callback *callback)
{
    const struct need *need = &callback->need;
    if (need->queue && PEEK(need->queue->out_of_order) && callback->runner) {
        position *earliest = &queue_notes(need->queue)->called_back;
        if (!*earliest || need->pos < *earliest)
            *earliest = need->pos;
    }
    progress_between_samples = true;
    if (!LIKELY(!PEEK(callback_notes(callback)->has_own_alarm)))
        end_stopwatch(callback);
}
