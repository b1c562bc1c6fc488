/* Judges waits. On a strict driver, one that needs an unflushed queue lasts until another thread
 * flushes that. So in check mode it is made to last, until the flush or the end of the grace. */
#include "findings/auditors.h"
#include "flush/timer.h"
#include "os/memory.h"

struct claim {
    struct debt *debts;
    struct command call;
    bool behind_user_event;
    struct sites sites;
    uint64_t deadline_ms;
    struct claim *prev, *next;
};

static struct claim *claims; /* of the waits that are still in the driver */
static struct condition flushed;

static void convict(struct claim *claim)
{
    struct charge *charges = debts_charge(claim->debts, &claim->call, UNFLUSHED_DEPENDENCY);
    if (charges && audit_is_strict())
        grace_pay(claim->sites, true);
    audit_convict(charges);
}

static void unlist(struct claim *claim)
{
    DL_DELETE(claims, claim);
    claim->prev = NULL;
}

/* On a driver that batches, the wait never returns to be judged. */
void audit_overdue_waits(uint64_t *nap_ms)
{
    struct claim *claim, *next;
    DL_FOREACH_SAFE (claims, claim, next) {
        if (now_ms() >= claim->deadline_ms) {
            convict(claim);
            unlist(claim);
        }
    }
    *nap_ms = timer_sooner(*nap_ms, claims ? 20 : 0);
}

static struct claim *open_claim(struct debt *debts, const struct command *call,
                                bool behind_user_event)
{
    const struct need *owed = debts ? debts_owe(debts) : NULL;
    struct claim *claim =
        owed || (behind_user_event && !audit_is_strict()) ? allocate(sizeof *claim) : NULL;
    if (!claim) {
        debts_free(debts);
        return NULL;
    }
    *claim = (struct claim){.debts = debts, .call = *call, .behind_user_event = behind_user_event};
    if (owed && audit_is_strict()) {
        claim->sites = (struct sites){owed->command.site, call->site};
        claim->deadline_ms = now_ms() + grace_ms(claim->sites);
        DL_APPEND(claims, claim);
        timer_wake();
    }
    return claim;
}

struct claim *audit_queue_wait(struct queue *queue, const struct command *call, bool adds_command,
                               struct debt *inputs)
{
    struct ledger *ledger = ledger_of(queue);
    if (adds_command)
        queries_judge_answer(queue);
    ledger_promise(queue);
    waits_notice_flush();
    held_notice_flush();

    if (adds_command && queue->out_of_order) {
        for (const struct debt *debt = ledger->debts; debt; debt = debt->next)
            if (debt->binds_later)
                debts_add(&inputs, &debt->need, queue->id);
    } else {
        struct need whole = queue_whole(queue);
        debts_add(&inputs, &whole, queue->id);
    }
    bool behind_user_event = ledger->behind_user_event;
    ledger->behind_user_event = false;
    return open_claim(inputs, call, behind_user_event);
}

void audit_queue_wait_end(struct queue *queue, position pos)
{
    ledger_flush(queue, pos);
    ledger_end_promise(queue);
}

struct claim *audit_event_wait(cl_uint count, const cl_event *events, const struct command *call)
{
    const struct event *event;
    for (cl_uint i = 0; i < count && events[i]; i++)
        if ((event = event_lookup(events[i])) && event->need.queue)
            audit_flush(event->need.queue);

    struct debt *debts = NULL;
    bool behind_user_event = false;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        if (!(event = event_lookup(events[i])))
            continue;
        const struct queue *queue = event->need.queue;
        behind_user_event |= !queue || ledger_of(queue)->behind_user_event;
        if (queue)
            debts_add(&debts, &event->need, queue->id);
    }
    return open_claim(debts, call, behind_user_event);
}

void waits_notice_flush(void)
{
    lock_notify(&flushed);
}

static void await_relocking(struct debt *debts, uint64_t deadline_ms)
{
    while (debts_owe(debts) && now_ms() < deadline_ms)
        wait_relocking(&flushed, deadline_ms);
}

void judge_wait_relocking(struct claim *claim, bool refused)
{
    if (claim && claim->prev)
        unlist(claim);
    if (claim && !refused) {
        await_relocking(claim->debts, claim->deadline_ms);
        convict(claim);
        if (claim->behind_user_event)
            callbacks_judge(NULL, true);
    }
    if (claim) {
        debts_free(claim->debts);
        deallocate(claim);
    }
    queries_judge_suspicion(thread_self);
    await_held_relocking();
    if (audit_is_strict())
        await_printing_relocking();
}

struct charge *await_payment_relocking(const struct need *need, const struct command *call,
                                       enum finding_kind kind)
{
    struct debt debt = {.need = *need, .waiter = need->queue->id};
    struct sites sites = {need->command.site, call->site};
    await_relocking(&debt, now_ms() + grace_ms(sites));
    struct charge *charges = debts_charge(&debt, call, kind);
    if (charges)
        grace_pay(sites, false);
    return charges;
}

void waits_after_fork(void)
{
    while (claims)
        unlist(claims);
}
