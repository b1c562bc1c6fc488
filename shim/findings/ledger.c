#include "findings/ledger.h"

#include "os/memory.h"

/* A queue that is never waited on forgets its oldest dependencies beyond this number. */
#define MAX_DEPENDENCIES 4096

/* The dependencies that have been reached, in a list that grows as it is read. */
struct walk {
    uint64_t id;
    struct dependency *first, **end;
};

void dependencies_free(struct dependency *list)
{
    struct dependency *each, *next;
    DL_FOREACH_SAFE (list, each, next)
        deallocate(each);
}

void ledger_open(struct queue *queue)
{
    struct ledger *ledger = ledger_of(queue);
    dependencies_free(ledger->dependencies);
    position pos = queue->count.enqueued;
    *ledger = (struct ledger){.flushed = pos, .created = pos, .delayed = ledger->delayed};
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
    const struct dependency *oldest = need->queue ? ledger_of(need->queue)->dependencies : NULL;
    return ledger_is_flushed(need) && (!oldest || oldest->from > need->pos || !need_is_exact(need));
}

void dependencies_add(struct dependency **list, const struct work *work, unsigned waiter)
{
    struct dependency *each = is_plainly_clear(&work->need) ? NULL : allocate(sizeof *each);
    if (each) {
        *each = (struct dependency){.work = *work, .waiter = waiter};
        DL_APPEND(*list, each);
    }
}

static void forget(struct ledger *ledger, struct dependency *each)
{
    DL_DELETE(ledger->dependencies, each);
    ledger->dependency_count--;
    deallocate(each);
}

void ledger_depend(struct queue *queue, struct dependency *list, position from, bool binds_later)
{
    struct ledger *ledger = ledger_of(queue);
    while (ledger->dependencies && (ledger->dependency_count >= MAX_DEPENDENCIES ||
                                    is_plainly_clear(&ledger->dependencies->work.need)))
        forget(ledger, ledger->dependencies);
    struct dependency *each;
    DL_FOREACH (list, each) {
        each->from = from;
        each->binds_later = binds_later;
        each->owner = ledger;
        ledger->dependency_count++;
    }
    DL_CONCAT(ledger->dependencies, list);
}

static void reach(struct walk *walk, struct dependency *each, unsigned waiter)
{
    if (each->walk == walk->id)
        return;
    each->walk = walk->id;
    each->waiter = waiter;
    each->walk_next = NULL;
    *walk->end = each;
    walk->end = &each->walk_next;
}

/* On an out-of-order queue a command stands behind its own wait list and the barriers alone. */
static void reach_behind(struct walk *walk, const struct dependency *from)
{
    const struct need *need = &from->work.need;
    struct ledger *ledger = ledger_of(need->queue);
    if (!need_is_exact(need))
        return;
    if (ledger->walk != walk->id) {
        ledger->walk = walk->id;
        ledger->cursor = ledger->dependencies;
    }
    bool behind_all = !need->queue->out_of_order || !need->command.call;
    for (struct dependency *each = ledger->cursor; each && each->from <= need->pos;
         each = each->next) {
        if (behind_all || each->binds_later || each->from == need->pos)
            reach(walk, each, from->waiter);
        if (behind_all)
            ledger->cursor = each->next;
    }
}

static void walk_begin(struct walk *walk, struct dependency *list)
{
    static uint64_t walks;
    *walk = (struct walk){++walks, NULL, &walk->first};
    for (; list; list = list->next)
        reach(walk, list, list->waiter);
}

bool dependencies_owe(struct dependency *list)
{
    struct walk walk;
    walk_begin(&walk, list);
    for (struct dependency *each = walk.first; each; each = each->walk_next) {
        if (!ledger_is_flushed(&each->work.need))
            return true;
        reach_behind(&walk, each);
    }
    /* These are all flushed, so no later walk need pass them again. */
    for (struct dependency *each = walk.first, *next; each; each = next) {
        next = each->walk_next;
        if (each->owner)
            forget(each->owner, each);
    }
    return false;
}

bool ledger_owes(const struct need *need)
{
    return !ledger_is_flushed(need) ||
           (!is_plainly_clear(need) && dependencies_owe(&(struct dependency){.work.need = *need}));
}

struct candidate *dependencies_candidates(struct dependency *list, const struct command *call,
                                          enum finding_kind kind)
{
    struct walk walk;
    walk_begin(&walk, list);

    /* A flush after a queue's latest command would serve for its earlier ones too. */
    for (struct dependency *each = walk.first; each; each = each->walk_next) {
        struct ledger *producer = ledger_of(each->work.need.queue);
        if (each->work.need.command.call &&
            (!producer->latest || producer->latest->work.need.pos < each->work.need.pos))
            producer->latest = each;
        reach_behind(&walk, each);
    }

    struct candidate *candidates = NULL, **end = &candidates;
    for (struct dependency *each = walk.first; each; each = each->walk_next) {
        struct ledger *producer = ledger_of(each->work.need.queue);
        if (producer->latest != each)
            continue;
        producer->latest = NULL;
        if (!ledger_is_flushed(&each->work.need) &&
            (*end = candidate_new(&each->work, call, each->waiter,
                                  each->owner ? UNFLUSHED_DEPENDENCY : kind)))
            end = &(*end)->next;
    }
    return candidates;
}

struct candidate *ledger_candidates(const struct work *work, const struct command *call,
                                    enum finding_kind kind)
{
    if (!ledger_owes(&work->need))
        return NULL;
    struct dependency asked = {.work = *work, .waiter = work->need.queue->id};
    return dependencies_candidates(&asked, call, kind);
}
