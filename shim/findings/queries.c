/* Judges queries on commands that the program has not flushed. */
#include "findings/auditors.h"

#define MIN_QUESTIONS 4 /* fewer are a glance now and then, not a loop */

static const struct need *owed_by(const struct event *event)
{
    const struct need *need = &event->need;
    bool exempt = !need->queue || need->pos <= ledger_of(need->queue)->revealed;
    return exempt ? NULL : ledger_owes(need);
}

static void convict(const struct need *need, const struct command *call, bool fresh_markers)
{
    struct charge *charges = ledger_charge(need, call, UNFLUSHED_POLL);
    if (charges)
        charges->finding.fresh_markers = fresh_markers && charges->finding.kind == UNFLUSHED_POLL;
    audit_convict(charges);
}

/* Counts the markers that are asked about once each. Returns whether this is one. */
static bool count_fresh_marker(const struct event *event)
{
    struct ledger *ledger = ledger_of(event->need.queue);
    if (event->need.command.call->kind != KIND_MARKER || asking_of(event)->questions) {
        ledger->fresh_markers = 0;
        return false;
    }
    if (ledger->fresh_markers++ == 0)
        ledger->fresh_since_ms = now_ms();
    return true;
}

/* A strict driver says CL_QUEUED for ever. A program that keeps asking would hang there. */
static bool withholds(struct event *event, const struct command *call)
{
    const struct ledger *ledger = ledger_of(event->need.queue);
    bool fresh = count_fresh_marker(event) && ledger->fresh_markers > 1;
    uint64_t now = now_ms();
    if (!asking_of(event)->questions)
        asking_of(event)->asked_ms = now;
    if (asking_of(event)->questions < MIN_QUESTIONS)
        asking_of(event)->questions++;

    struct sites sites = {event->need.command.site, call->site};
    unsigned questions = fresh ? ledger->fresh_markers : asking_of(event)->questions;
    uint64_t since = fresh ? ledger->fresh_since_ms : asking_of(event)->asked_ms;
    if (!grace_was_guilty(sites) && (questions < MIN_QUESTIONS || now - since < grace_ms(sites)))
        return true;
    grace_pay(sites, true);
    convict(&event->need, call, fresh);
    return false;
}

/* With the true answers, a loop shows by asking again from the same place. But it ends at its first
 * query if the driver is quick. That shows only when the program goes on without a flush. */
static void judge_by_calls(struct event *event, const struct command *call, bool ended)
{
    struct ledger *ledger = ledger_of(event->need.queue);
    if (asking_of(event)->has_callback) /* which may query the event as it likes */
        return;
    bool fresh = count_fresh_marker(event) && ledger->fresh_markers >= MIN_QUESTIONS;
    if (asking_of(event)->asked_at != call->site)
        asking_of(event)->questions = 0;
    asking_of(event)->asked_at = call->site;
    if (fresh || asking_of(event)->questions >= (ended ? 1 : 2 * MIN_QUESTIONS))
        convict(&event->need, call, fresh);
    else if (ended)
        ledger->answer = (struct answer){event->need, *call};
    else
        asking_of(event)->questions++;
}

bool audit_status(struct event *event, const struct command *call, bool ended)
{
    if (!owed_by(event))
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
    if (!owed_by(event))
        return;
    if (!audit_is_strict()) {
        judge_by_calls(event, call, ended);
    } else if (!ended) {
        withholds(event, call);
    } else if (!audit_of(self)->suspicion) {
        bool loops = asking_of(event)->questions && asking_of(event)->asked_at == call->site;
        struct need need = event->need;
        struct charge *charges = await_payment_relocking(&need, call, UNFLUSHED_POLL);
        if (loops || thread_in_callback(self))
            audit_convict(charges);
        else
            audit_of(self)->suspicion = charges;
        return;
    }
    asking_of(event)->asked_at = call->site;
}

void queries_judge_answer(struct queue *queue)
{
    struct answer answer = ledger_of(queue)->answer;
    ledger_of(queue)->answer.need.queue = NULL;
    if (answer.need.queue)
        convict(&answer.need, &answer.query, false);
}

void queries_judge_suspicion(struct thread *self)
{
    for (struct charge *charge; (charge = audit_of(self)->suspicion);) {
        audit_of(self)->suspicion = charge->next;
        charge->next = NULL;
        (ledger_is_flushed(&charge->need) ? charges_drop : audit_convict)(charge);
    }
}

void audit_event_released(const struct event *event)
{
    struct queue *queue = event->need.queue;
    if (queue && ledger_of(queue)->answer.need.pos == event->need.pos)
        queries_judge_answer(queue);
}
