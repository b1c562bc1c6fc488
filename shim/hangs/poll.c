/* A polling loop times itself, as it keeps calling us. A thread that sees other work of its own
 * complete meanwhile is only glancing at the event. */
#include "hangs/hang.h"
#include "hangs/watch.h"

#define MIN_POLLS 8 /* fewer are a glance now and then, not a loop */

/* Counts a poll. Returns how long the streak has lasted if it is time for a report, or else 0. */
static uint64_t outlasts(struct streak *streak, const struct thread *self, uint64_t now)
{
    if (!streak->count || (streak->since_ms < self->progress_ms && !streak->reported))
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

/* An event's record keeps its streak in parts, so that a new event has little to clear. */
static struct streak streak_of(const struct event *event)
{
    return (struct streak){event->usage.polls, event->usage.reported, event->polled_ms};
}

static void keep_streak(struct event *event, struct streak streak)
{
    event->usage.polls = (uint8_t)streak.count;
    event->usage.reported = streak.reported;
    event->polled_ms = streak.since_ms;
}

static uint64_t poll_event(struct thread *self, struct event *event, uint64_t now)
{
    struct streak streak = streak_of(event);
    uint64_t waited = outlasts(&streak, self, now);
    keep_streak(event, streak);
    return waited;
}

static void first_seen_ended(struct thread *self, struct event *event, const struct command *call)
{
    struct streak streak = streak_of(event);
    end_streak(&streak, self, call);
    keep_streak(event, streak);
    end_streak(&self->fresh_polls, self, call);
    event->usage.seen_ended = true;
    self->progress++;
}

void watch_poll(struct thread *self, struct event *event, const struct command *call, cl_int status)
{
    bool ended = status <= CL_COMPLETE;
    if (status != CL_COMPLETE || !self->same_object)
        end_streak(&self->ended_polls, self, call);
    if (ended && !event->usage.seen_ended) {
        first_seen_ended(self, event, call);
        return;
    }
    if (!options.hang_after_ms || (status == CL_COMPLETE && !self->same_object))
        return;

    uint64_t now = watch_now(), waited;
    if (self->progress != self->progress_timed) {
        self->progress_timed = self->progress;
        self->progress_ms = now;
    }
    bool fresh = !ended && !event->usage.polls && event->need.command.call->kind == KIND_MARKER;
    if (status == CL_COMPLETE)
        waited = outlasts(&self->ended_polls, self, now);
    else
        waited = poll_event(self, event, now);
    if (fresh)
        waited = outlasts(&self->fresh_polls, self, now);
    if (waited)
        alarm_raise(&(struct stall){
            STALL_POLL, *call, self->id, waited,
            .anchor = options.audits ? (struct anchor){0} : thread_anchor(self, call->site),
            .status = status, .ended = ended, .only_polls = self->same_object,
            .fresh_markers = fresh, .record = self, .needs = &event->need, .count = 1});
}
