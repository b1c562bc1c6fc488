/* A polling loop times itself, as it keeps calling us. A thread that sees other work of its own
 * complete meanwhile is only glancing at the event. */
#include "hangs/hang.h"
#include "hangs/watch.h"

#define MIN_POLLS 8 /* fewer are a glance now and then, not a loop */

/* Counts a poll. Returns how long the streak has lasted if it is time for a report, or else 0. */
static uint64_t outlasts(struct streak *streak, const struct thread *self, uint64_t now)
{
    if (!streak->count || (streak->since_ms < thread_notes(self)->progress_ms && !streak->reported))
        *streak = (struct streak){.since_ms = now};
    if (streak->count < MIN_POLLS)
        streak->count++;
    if (streak->reported || streak->count < MIN_POLLS || now - streak->since_ms < alarm_limit_ms())
        return 0;
    streak->reported = true;
    return now - streak->since_ms;
}

static void end_streak(struct streak *streak, const struct thread *self, const struct command *call)
{
    if (streak->count)
        alarm_ended(call->call, self->id, watch_now() - streak->since_ms, streak->reported);
    *streak = (struct streak){0};
}

void watch_poll(struct thread *self, struct event *event, const struct command *call, cl_int status,
                bool is_news)
{
    struct thread_notes *notes = thread_notes(self);
    bool ended = status <= CL_COMPLETE;
    bool same_event = notes->last_polled == event && notes->last_poll_call + 1 == self->calls;
    notes->last_polled = event;
    notes->last_poll_call = self->calls;
    if (status != CL_COMPLETE || !same_event)
        end_streak(&notes->ended_polls, self, call);
    if (is_news) {
        end_streak(streak_of(event), self, call);
        end_streak(&notes->fresh_polls, self, call);
        return;
    }
    if (!options.hang_after_ms || (status == CL_COMPLETE && !same_event))
        return;

    uint64_t now = watch_now();
    if (self->progress != notes->progress_timed) {
        notes->progress_timed = self->progress;
        notes->progress_ms = now;
    }
    bool fresh =
        !ended && !streak_of(event)->count && event->need.command.call->kind == KIND_MARKER;
    uint64_t waited =
        outlasts(status == CL_COMPLETE ? &notes->ended_polls : streak_of(event), self, now);
    if (fresh)
        waited = outlasts(&notes->fresh_polls, self, now);
    if (waited)
        alarm_raise(&(struct stall){
            STALL_POLL, *call, self->id, waited,
            .anchor = call->site == self->caller ? thread_anchor(self) : (struct anchor){0},
            .status = status, .ended = ended, .only_polls = same_event, .fresh_markers = fresh,
            .record = self, .needs = &event->need, .count = 1});
}
