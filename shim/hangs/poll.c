/* A polling loop times itself, as it keeps calling us. A thread that sees other work of its own
 * complete meanwhile is only glancing at the event. */
#include "hangs/alarm.h"
#include "hangs/watch.h"

#define MIN_POLLS 8 /* Fewer are a glance now and then, and no loop. */

/* Counts a query. Returns whether the run of them is due for an alarm. */
static bool count_poll(struct poll_run *run, const struct thread *self, uint64_t now)
{
    if (run->stopwatch.since_ms < thread_notes(self)->progress_ms && !run->stopwatch.alarm)
        *run = (struct poll_run){0};
    stopwatch_read(&run->stopwatch, now);
    if (run->count < MIN_POLLS)
        run->count++;
    return run->count == MIN_POLLS && alarm_is_due(&run->stopwatch, options.hang_after_ms, now);
}

static void end_run(struct poll_run *run, const struct thread *self, const struct command *call)
{
    if (run->count)
        alarm_end(&run->stopwatch, call->call, self->id);
    run->count = 0;
}

void watch_poll(struct thread *self, struct event *event, const struct command *call, cl_int status,
                bool is_news)
{
    struct thread_notes *notes = thread_notes(self);
    bool ended = status <= CL_COMPLETE;
    bool same_event = notes->last_polled == event && notes->last_poll_call + 1 == self->calls;
    notes->last_polled = event;
    notes->last_poll_call = self->calls;
    if (status < 0)
        watch_note_failure(&event->need);
    if (status != CL_COMPLETE || !same_event)
        end_run(&notes->on_ended_event, self, call);

    /* A program that has waited for the command knows its outcome, and is not stuck on it. */
    if (is_news || (ended && event_was_awaited(event))) {
        end_run(poll_run_of(event), self, call);
        if (is_news)
            end_run(&notes->on_fresh_markers, self, call);
        return;
    }
    if (!options.hang_after_ms || (status == CL_COMPLETE && !same_event))
        return;

    uint64_t now = watch_now();
    if (self->progress != notes->progress_at_poll) {
        notes->progress_at_poll = self->progress;
        notes->progress_ms = now;
    }
    struct poll_run *run = status == CL_COMPLETE ? &notes->on_ended_event : poll_run_of(event);
    bool fresh = !ended && !run->count && event->need.command.call->kind == KIND_MARKER;
    bool is_due = count_poll(run, self, now);
    if (fresh)
        is_due = count_poll(run = &notes->on_fresh_markers, self, now);
    if (is_due)
        alarm_raise(&(struct stall){STALL_POLL, *call, self->id, now - run->stopwatch.since_ms,
                                    .anchor = call->site == self->caller ? thread_anchor(self)
                                                                         : (struct anchor){0},
                                    .status = status, .ended = ended, .only_polls = same_event,
                                    .fresh_markers = fresh, .record = self, .needs = &event->need,
                                    .count = 1},
                    &run->stopwatch);
}
