#include "findings/ledger.h"

#include "os/memory.h"

/* A queue that is never waited on forgets its oldest debts beyond this number. */
#define MAX_DEBTS 4096

/* The debts that have been reached, in a list that grows as it is read. */
struct walk {
    uint64_t id;
    struct debt *first, **end;
};

void debts_free(struct debt *debts)
{
    struct debt *debt, *next;
    DL_FOREACH_SAFE (debts, debt, next)
        deallocate(debt);
}

void ledger_open(struct queue *queue)
{
    struct ledger *ledger = ledger_of(queue);
    debts_free(ledger->debts);
    position pos = queue->count.enqueued;
    *ledger = (struct ledger){.flushed = pos, .created = pos, .held = ledger->held};
}

void ledger_flush(struct queue *queue, position pos)
{
    if (pos > ledger_of(queue)->flushed)
        ledger_of(queue)->flushed = pos;
    ledger_of(queue)->fresh_markers = 0;
}

void ledger_promise(struct queue *queue)
{
    ledger_of(queue)->promises++;
    ledger_of(queue)->promised = queue->count.enqueued;
}

void ledger_end_promise(struct queue *queue)
{
    if (--ledger_of(queue)->promises == 0)
        ledger_of(queue)->promised = 0;
}

/* A command whose position is not known gets the benefit of any flush. */
bool ledger_is_flushed(const struct need *need)
{
    if (!need->queue)
        return true;
    const struct ledger *ledger = ledger_of(need->queue);
    position pos =
        need_is_exact(need) || need->pos <= ledger->created ? need->pos : ledger->created + 1;
    return pos <= ledger->flushed || pos <= ledger->promised;
}

static bool is_plainly_clear(const struct need *need)
{
    const struct debt *oldest = need->queue ? ledger_of(need->queue)->debts : NULL;
    return ledger_is_flushed(need) && (!oldest || oldest->from > need->pos || !need_is_exact(need));
}

void debts_add(struct debt **debts, const struct need *need, unsigned waiter)
{
    struct debt *debt = is_plainly_clear(need) ? NULL : allocate(sizeof *debt);
    if (debt) {
        *debt = (struct debt){.need = *need, .waiter = waiter};
        DL_APPEND(*debts, debt);
    }
}

static void cancel(struct ledger *ledger, struct debt *debt)
{
    DL_DELETE(ledger->debts, debt);
    ledger->debt_count--;
    deallocate(debt);
}

void ledger_borrow(struct queue *queue, struct debt *debts, position from, bool binds_later)
{
    struct ledger *ledger = ledger_of(queue);
    while (ledger->debts &&
           (ledger->debt_count >= MAX_DEBTS || is_plainly_clear(&ledger->debts->need)))
        cancel(ledger, ledger->debts);
    struct debt *debt;
    DL_FOREACH (debts, debt) {
        debt->from = from;
        debt->binds_later = binds_later;
        debt->debtor = ledger;
        ledger->debt_count++;
    }
    DL_CONCAT(ledger->debts, debts);
}

static void reach(struct walk *walk, struct debt *debt, unsigned waiter)
{
    if (debt->walk == walk->id)
        return;
    debt->walk = walk->id;
    debt->waiter = waiter;
    debt->walk_next = NULL;
    *walk->end = debt;
    walk->end = &debt->walk_next;
}

/* On an out-of-order queue a command stands behind its own wait list and the barriers alone. */
static void reach_behind(struct walk *walk, const struct debt *from)
{
    const struct need *need = &from->need;
    struct ledger *ledger = ledger_of(need->queue);
    if (!need_is_exact(need))
        return;
    if (ledger->walk != walk->id) {
        ledger->walk = walk->id;
        ledger->cursor = ledger->debts;
    }
    bool behind_all = !need->queue->out_of_order || !need->command.call;
    for (struct debt *debt = ledger->cursor; debt && debt->from <= need->pos; debt = debt->next) {
        if (behind_all || debt->binds_later || debt->from == need->pos)
            reach(walk, debt, from->waiter);
        if (behind_all)
            ledger->cursor = debt->next;
    }
}

static void walk_begin(struct walk *walk, struct debt *debts)
{
    static uint64_t walks;
    *walk = (struct walk){++walks, NULL, &walk->first};
    for (; debts; debts = debts->next)
        reach(walk, debts, debts->waiter);
}

const struct need *debts_owe(struct debt *debts)
{
    struct walk walk;
    walk_begin(&walk, debts);
    for (struct debt *debt = walk.first; debt; debt = debt->walk_next) {
        if (!ledger_is_flushed(&debt->need))
            return &debt->need;
        reach_behind(&walk, debt);
    }
    /* These are all paid, so no later walk need pass them again. */
    for (struct debt *debt = walk.first, *next; debt; debt = next) {
        next = debt->walk_next;
        if (debt->debtor)
            cancel(debt->debtor, debt);
    }
    return NULL;
}

const struct need *ledger_owes(const struct need *need)
{
    if (!ledger_is_flushed(need))
        return need;
    static struct debt asked; /* so that the result never points into this frame */
    asked = (struct debt){.need = *need};
    return is_plainly_clear(need) ? NULL : debts_owe(&asked);
}

struct charge *debts_charge(struct debt *debts, const struct command *call, enum finding_kind kind)
{
    struct walk walk;
    walk_begin(&walk, debts);

    /* A flush after a queue's latest command would pay for its earlier ones too. */
    for (struct debt *debt = walk.first; debt; debt = debt->walk_next) {
        struct ledger *producer = ledger_of(debt->need.queue);
        if (debt->need.command.call &&
            (!producer->latest || producer->latest->need.pos < debt->need.pos))
            producer->latest = debt;
        reach_behind(&walk, debt);
    }

    struct charge *charges = NULL, **end = &charges;
    for (struct debt *debt = walk.first; debt; debt = debt->walk_next) {
        struct ledger *producer = ledger_of(debt->need.queue);
        if (producer->latest != debt)
            continue;
        producer->latest = NULL;
        if (!ledger_is_flushed(&debt->need) &&
            (*end = charge_new(&debt->need, call, debt->waiter,
                               debt->debtor ? UNFLUSHED_DEPENDENCY : kind)))
            end = &(*end)->next;
    }
    return charges;
}

struct charge *ledger_charge(const struct need *need, const struct command *call,
                             enum finding_kind kind)
{
    if (!ledger_owes(need))
        return NULL;
    return debts_charge(&(struct debt){.need = *need, .waiter = need->queue->id}, call, kind);
}
