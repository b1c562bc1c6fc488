/* The program's own flushes, and its debts: the commands that wait for another queue's. */
#include <stdlib.h>

#include "audit.h"
#include "kernels.h"

/* A queue that is never waited on forgets its oldest debts beyond this number. */
#define MAX_DEBTS 4096

position ledger_flush(struct queue *queue)
{
    position before = queue->ledger.flushed;
    queue->ledger.flushed = queue->enqueued;
    return before;
}

bool ledger_is_clear(const struct need *need)
{
    const struct ledger *ledger = need->queue ? &need->queue->ledger : NULL;
    return !ledger ||
           (need->pos <= ledger->flushed && (!ledger->debts || ledger->debts->from > need->pos));
}

static void cancel(struct ledger *ledger, struct edge *debt)
{
    DL_DELETE(ledger->debts, debt);
    ledger->debt_count--;
    free(debt);
}

void ledger_borrow(struct queue *queue, const struct need *need, const struct command *waiter,
                   uint64_t serial)
{
    struct ledger *ledger = &queue->ledger;
    while (ledger->debts &&
           (ledger->debt_count >= MAX_DEBTS || ledger_is_clear(&ledger->debts->need)))
        cancel(ledger, ledger->debts);
    struct edge *debt = ledger_is_clear(need) ? NULL : allocate(sizeof *debt);
    if (!debt)
        return;
    *debt = (struct edge){
        .need = *need, .from = queue->enqueued + 1, .waiter = *waiter, .serial = serial};
    DL_APPEND(ledger->debts, debt);
    ledger->debt_count++;
}

void ledger_retract(struct queue *queue, uint64_t serial)
{
    struct edge *debt, *next;
    DL_FOREACH_SAFE (queue->ledger.debts, debt, next)
        if (debt->serial == serial)
            cancel(&queue->ledger, debt);
}

void ledger_clear(struct queue *queue)
{
    while (queue->ledger.debts)
        cancel(&queue->ledger, queue->ledger.debts);
    queue->ledger = (struct ledger){.flushed = queue->enqueued};
}

/* Moves the debts that a need depends on directly to the end of `reached`. */
static void take_debts(struct edge **reached, const struct need *need)
{
    struct ledger *ledger = &need->queue->ledger;
    for (struct edge *debt; (debt = ledger->debts) && debt->from <= need->pos;) {
        DL_DELETE(ledger->debts, debt);
        ledger->debt_count--;
        DL_APPEND(*reached, debt);
    }
}

static void charge(enum finding_kind kind, const struct need *owed, const struct queue *waiting,
                   const struct command *call)
{
    if (owed->pos > owed->queue->ledger.flushed) {
        struct kernel_info kernel;
        kernels_describe(owed->command.kernel, &kernel);
        finding_add(&(struct finding){kind,
                                      {owed->command.call, owed->command.site, owed->queue->id},
                                      {call->call, call->site, waiting->id},
                                      .kernel = kernel.name});
        owed->queue->ledger.flushed = owed->pos;
    }
}

void ledger_collect(const struct need *need, const struct command *call, enum finding_kind own)
{
    if (!need->queue)
        return;
    if (own != UNFLUSHED_DEPENDENCY)
        charge(own, need, need->queue, call);

    /* A flush after a queue's latest command would pay for its earlier ones too. */
    struct edge *reached = NULL, *debt, *next;
    take_debts(&reached, need);
    DL_FOREACH (reached, debt) {
        struct ledger *producer = &debt->need.queue->ledger;
        if (!producer->latest || producer->latest->pos < debt->need.pos)
            producer->latest = &debt->need;
        take_debts(&reached, &debt->need);
    }
    DL_FOREACH_SAFE (reached, debt, next) {
        struct ledger *producer = &debt->need.queue->ledger;
        if (producer->latest == &debt->need) {
            producer->latest = NULL;
            charge(UNFLUSHED_DEPENDENCY, &debt->need, need->queue, call);
        }
        free(debt);
    }
}
