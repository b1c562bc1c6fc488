/* Was the program waiting for a callback that came late, or doing work of its own? If it was
 * waiting, it goes on soon after the callback has come:
 *
 *   - a thread that had been asleep wakes, or one that had made no call makes one;
 *   - the program comes back to the queue, or exits;
 *   - or the callback itself carries the work on. */
#include "findings/auditors.h"
#include "findings/grace.h"
#include "findings/standstill.h"
#include "findings/tally.h"

static struct candidate *candidates;
static atomic_bool expecting;
static uint64_t delivered_ms, next_look_ms;

/* The time to react is counted in looks, so that it stretches on a machine that is busy. */
static uint64_t looks_left;
static bool was_blocked;

static uint64_t cpu_ns(const struct activity *activity)
{
    struct timespec time = {0};
    clock_gettime(activity->clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

void reaction_enrol(struct thread *self)
{
    struct activity *activity = &audit_of(self)->activity;
    if (!activity->has_clock && !thread_in_callback(self))
        activity->has_clock = pthread_getcpuclockid(pthread_self(), &activity->clock) == 0;
}

struct last_activity reaction_sample_threads(uint64_t now)
{
    struct last_activity last = {0};
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        struct activity *activity = &audit_of(thread)->activity;
        if (!activity->has_clock)
            continue;
        sample(&activity->calls, PEEK(audit_of(thread)->calls), now);
        sample(&activity->cpu_ns, cpu_ns(activity), now);
        if (activity->calls.changed_ms > last.call_ms)
            last.call_ms = activity->calls.changed_ms;
        if (activity->cpu_ns.changed_ms > last.run_ms)
            last.run_ms = activity->cpu_ns.changed_ms;
    }
    return last;
}

void reaction_sample_queue(struct queue *queue, uint64_t now)
{
    sample(&ledger_of(queue)->enqueued, queue->count.enqueued, now);
}

/* A process that reacts with _exit or a crash can say nothing more, so the launcher is told first.
 */
static void tell_pending(UNUSED struct job *job)
{
    tally_add(TALLY_RESOLVING, 0, 0);
}

static void tell_settled(UNUSED struct job *job)
{
    tally_add(TALLY_RESOLVED, 0, 0);
}

static void note(struct candidate *candidate)
{
    candidate->finding.kind = UNCONFIRMED_CALLBACK;
    finding_add(&candidate->finding);
}

static void conclude(bool reacted)
{
    static struct job settled = {.run = tell_settled};
    struct candidate *list = candidates;
    if (!list)
        return;
    candidates = NULL;
    expecting = false;
    for (struct candidate *candidate = list; candidate && !reacted; candidate = candidate->next)
        note(candidate);
    (reacted ? audit_report : candidates_drop)(list);
    lock_defer(&settled);
}

/* One flush after a queue's latest command serves for the earlier ones too. */
static void keep_latest(struct candidate *candidate)
{
    static struct job pending = {.run = tell_pending};
    if (!candidates)
        lock_defer(&pending);
    struct candidate **link = &candidates;
    while (*link && (*link)->need.queue != candidate->need.queue)
        link = &(*link)->next;
    struct candidate *earlier = *link;
    candidate->next = earlier ? earlier->next : NULL;
    *link = candidate;
    if (earlier) {
        earlier->next = NULL;
        candidates_drop(earlier);
    }
    expecting = true;
}

void reaction_expect(struct candidate *more, uint64_t waited_ms, bool blocked)
{
    uint64_t now = now_ms(), long_ago = now - waited_ms * 7 / 8;
    for (const struct thread *thread = threads; thread && !candidates; thread = thread->next) {
        struct activity *activity = &audit_of(thread)->activity;
        activity->was_quiet = activity->has_clock && activity->calls.changed_ms <= long_ago;
        activity->was_asleep = activity->was_quiet && activity->cpu_ns.changed_ms <= long_ago;
    }
    for (struct candidate *candidate; (candidate = more);) {
        more = candidate->next;
        candidate->next = NULL;
        if (ledger_of(candidate->need.queue)->enqueued.changed_ms <= long_ago) {
            keep_latest(candidate);
        } else { /* it is sure to come back to a queue that it is still filling */
            note(candidate);
            candidates_drop(candidate);
        }
    }
    was_blocked = blocked;
    looks_left = grace_long_ms() * 2 / 11 / grace_look_ms() + 1;
}

void reaction_delivered(void)
{
    delivered_ms = next_look_ms = now_ms();
}

bool reaction_look(void)
{
    for (const struct thread *thread = threads; thread && candidates; thread = thread->next) {
        const struct activity *activity = &audit_of(thread)->activity;
        if (activity->was_asleep && cpu_ns(activity) != activity->cpu_ns.value)
            conclude(true);
    }
    if (candidates && now_ms() >= next_look_ms) {
        next_look_ms = now_ms() + grace_look_ms();
        looks_left--;
    }
    if (candidates && (!looks_left || (was_blocked && standstill_since(delivered_ms).may_give_up)))
        conclude(false);
    return candidates;
}

void reaction_to_queue(const struct queue *queue)
{
    for (const struct candidate *each = candidates; each; each = each->next) {
        if (each->need.queue == queue || each->finding.needed_by.queue == queue->id) {
            conclude(true);
            return;
        }
    }
}

void reaction_to_exit(void)
{
    conclude(true);
}

static bool carries_work_on(const struct api_row *call)
{
    return call && (call->kind >= KIND_COMMAND || call == &api_rows[API_clSetUserEventStatus] ||
                    call == &api_rows[API_clSetEventCallback]);
}

void reaction_to_call(struct thread *self, const struct api_row *call)
{
    struct activity *activity = &audit_of(self)->activity;
    bool in_callback = thread_in_callback(self);
    if (!in_callback)
        POKE(audit_of(self)->calls, PEEK(audit_of(self)->calls) + 1);
    if (!PEEK(expecting))
        return;
    lock();
    if (in_callback ? carries_work_on(call) && delayed_is_late(callback_calling(self))
                    : activity->was_quiet)
        conclude(true);
    unlock();
}

void reaction_after_fork(void)
{
    candidates_drop(candidates);
    candidates = NULL;
    expecting = false;
    for (struct thread *thread = threads; thread; thread = thread->next)
        audit_of(thread)->activity = (struct activity){0};
}
