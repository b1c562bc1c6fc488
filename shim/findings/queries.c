/* Judges queries on commands that the program has not flushed. */
#include "findings/auditors.h"
#include "findings/grace.h"

#define MIN_QUESTIONS 4 /* fewer are a glance now and then, not a loop */

static bool is_owed(const struct event *event)
{
    const struct need *need = &event->need;
    return need->queue && need->pos > ledger_of(need->queue)->revealed && ledger_owes(need);
}

static struct candidate *candidates_of(struct work work, const struct command *call, bool fresh)
{
    struct candidate *candidates = ledger_candidates(&work, call, UNFLUSHED_POLL);
    if (candidates)
        candidates->finding.fresh_markers = fresh && candidates->finding.kind == UNFLUSHED_POLL;
    return candidates;
}

/* Counts the markers that are asked about once each. Returns whether this is one. */
static bool count_fresh_marker(const struct event *event)
{
    struct ledger *ledger = ledger_of(event->need.queue);
    if (event->need.command.call->kind != KIND_MARKER || event_audit(event)->questions) {
        ledger->fresh_markers = 0;
        return false;
    }
    if (ledger->fresh_markers++ == 0)
        ledger->fresh_since_ms = now_ms();
    return true;
}

/* From now on only another thread's flush can excuse the loop, so its thread's next call counts. */
static void keep_long_loop(struct candidate *candidates)
{
    candidates_drop(audit_of(thread_self)->long_loop);
    audit_of(thread_self)->long_loop = candidates;
    audit_watch_calls(WATCH_FOR_GOOD, true);
}

/* A strict driver says CL_QUEUED for ever. A program that keeps asking would hang there. */
static bool withholds(struct event *event, const struct command *call)
{
    const struct ledger *ledger = ledger_of(event->need.queue);
    bool fresh = count_fresh_marker(event) && ledger->fresh_markers > 1;
    struct event_audit *audit = event_audit(event);
    uint64_t now = now_ms();
    if (!audit->questions)
        audit->asked_ms = (uint32_t)now;
    if (audit->questions < MIN_QUESTIONS)
        audit->questions++;

    bool loops = (fresh ? ledger->fresh_markers : audit->questions) >= MIN_QUESTIONS;
    uint64_t since = fresh ? ledger->fresh_since_ms : now - ((uint32_t)now - audit->asked_ms);
    struct candidate *candidates = candidates_of(event_work(event), call, fresh);
    bool is_over = loops ? !grace_left_ms(candidates, since) : grace_is_needless(candidates, 0);
    if (!is_over && loops && now - since >= grace_ms())
        keep_long_loop(candidates);
    else
        (is_over ? audit_report : candidates_drop)(candidates);
    audit_of(thread_self)->stalled_until_ms = loops && !is_over ? now + grace_ms() / 2 + 1 : 0;
    return !is_over;
}

/* With the true answers, a loop shows by asking again from the same place. But it ends at its first
 * query if the driver is quick. That shows only when the program goes on without a flush. */
static void judge_by_calls(struct event *event, const struct command *call, bool ended)
{
    struct ledger *ledger = ledger_of(event->need.queue);
    if (event_audit(event)->has_callback) /* which may query the event as it likes */
        return;
    bool fresh = count_fresh_marker(event) && ledger->fresh_markers >= MIN_QUESTIONS;
    if (event_audit(event)->asked_at != call->site)
        event_audit(event)->questions = 0;
    event_audit(event)->asked_at = call->site;
    if (fresh || event_audit(event)->questions >= (ended ? 1 : 2 * MIN_QUESTIONS))
        audit_report(candidates_of(event_work(event), call, fresh));
    else if (ended)
        ledger->answer = (struct answer){event_work(event), *call};
    else
        event_audit(event)->questions++;
}

bool audit_status(struct event *event, const struct command *call, bool ended)
{
    if (!is_owed(event))
        return false;
    if (audit_is_strict())
        return withholds(event, call);
    judge_by_calls(event, call, ended);
    return false;
}

/* On a strict driver there would be no times yet, which ends a program or starts a loop. One that
 * goes straight on to flush or wait has shown that it can do without them. */
void audit_times_relocking(struct thread *self, struct event *event, const struct command *call,
                           bool ended)
{
    if (!is_owed(event))
        return;
    if (!audit_is_strict()) {
        judge_by_calls(event, call, ended);
    } else if (!ended) {
        withholds(event, call);
    } else if (!audit_of(self)->early_times) {
        bool loops = event_audit(event)->questions && event_audit(event)->asked_at == call->site;
        struct work work = event_work(event);
        audit_watch_calls(WATCH_FOR_GOOD, true);
        struct candidate *candidates = await_flush_relocking(&work, call);
        if (loops || thread_in_callback(self))
            audit_report(candidates);
        else
            audit_of(self)->early_times = candidates;
        return;
    }
    event_audit(event)->asked_at = call->site;
}

void queries_judge_answer(struct queue *queue)
{
    struct answer answer = ledger_of(queue)->answer;
    ledger_of(queue)->answer.work.need.queue = NULL;
    if (answer.work.need.queue)
        audit_report(candidates_of(answer.work, &answer.query, false));
}

void queries_judge(struct candidate **kept)
{
    for (struct candidate *candidate; (candidate = *kept);) {
        *kept = candidate->next;
        candidate->next = NULL;
        (ledger_is_flushed(&candidate->need) ? candidates_drop : audit_report)(candidate);
    }
}

void audit_event_released(const struct event *event)
{
    struct queue *queue = event->need.queue;
    if (queue && ledger_of(queue)->answer.work.need.pos == event->need.pos)
        queries_judge_answer(queue);
}
