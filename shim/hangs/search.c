#include "hangs/search.h"

#include "model/edges.h"
#include "model/gate.h"

#define MAX_LINKS 100000

void chain_add(struct diagnosis *found, const struct command *command, const struct queue *queue,
               position pos, unsigned user_event)
{
    unsigned id = queue ? queue->id : 0;
    struct step *last = found->step_count ? &found->steps[found->step_count - 1] : NULL;
    const struct command *before = last ? &last->command : &found->stall.call;
    bool repeats = command->call == before->call && command->site == before->site &&
                   (!last || (last->queue == id && last->user_event == user_event));
    if (!command->call || repeats)
        return;
    if (found->step_count == HANG_STEPS)
        found->steps_left_out++;
    else
        last = &found->steps[found->step_count++];
    *last = (struct step){*command, id, user_event, .launches = 0};
    launch_describe(queue, pos, command, &last->kernel);
}

void chain_add_need(struct diagnosis *found, const struct need *need)
{
    chain_add(found, &need->command, need->queue, need->pos, need->user ? need->user->id : 0);
}

/* On an out-of-order queue, whether the stall is for one command, which may pass those before. */
static bool may_pass(const struct diagnosis *found, const struct need *need)
{
    const struct api_row *call = need->command.call;
    if (!need->queue->out_of_order)
        return false;
    if (call)
        return call->kind != KIND_BARRIER;
    return found->stall.kind == STALL_WAIT && found->stall.call.call->kind != KIND_FINISH;
}

/* Out of order, a gate in the command's own wait list matters more than an earlier command's. */
static const struct edge *gate_of(const struct need *need)
{
    const struct queue *queue = need->queue;
    if (queue->gate.edge && queue->out_of_order && need->command.call)
        for (const struct edge *edge = NULL; (edge = edges_before(queue, edge));)
            if (edge->from == need->pos && need_is_gated(&edge->need))
                return edge;
    return queue->gate.edge;
}

const struct user_event *chain_follow_gates(struct diagnosis *found, const struct need *need)
{
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        if (found)
            chain_add_need(found, need);
        const struct edge *gate = need->user ? NULL : gate_of(need);
        if (!gate)
            break;
        if (found) {
            chain_add(found, &gate->waiter, need->queue, gate->from, 0);
            if (may_pass(found, need) && need->pos > gate->from)
                found->out_of_order = need->queue->id;
        }
        need = &gate->need;
    }
    return need->user;
}

static void visit(struct search *search, struct visit next)
{
    if (!next.need.queue || need_has_ended(&next.need))
        return;
    for (unsigned i = 0; i < search->count; i++)
        if (search->visits[i].need.queue == next.need.queue &&
            search->visits[i].need.pos >= next.need.pos)
            return;
    if (search->count < MAX_VISITS)
        search->visits[search->count++] = next;
    else
        search->overflowed = true;
}

void search_all(struct search *search, const struct need *needs, unsigned count)
{
    search->count = 0;
    search->overflowed = false;
    for (unsigned i = 0; i < count; i++)
        visit(search, (struct visit){needs[i], NULL, 0});
    for (unsigned at = 0; at < search->count; at++) {
        const struct need *need = &search->visits[at].need;
        /* The latest edge to each queue covers the earlier ones. */
        for (const struct edge *edge = NULL; (edge = edges_before(need->queue, edge));)
            if (edge->from <= need->pos)
                visit(search, (struct visit){edge->need, edge, at});
    }
}

static void add_path(struct diagnosis *found, const struct search *search, unsigned to)
{
    unsigned path[MAX_VISITS], length = 0;
    for (; search->visits[to].edge; to = search->visits[to].parent)
        path[length++] = to;
    chain_add_need(found, &search->visits[to].need);
    while (length--) {
        const struct visit *at = &search->visits[path[length]];
        chain_add(found, &at->edge->waiter, search->visits[at->parent].need.queue, at->edge->from,
                  0);
        chain_add_need(found, &at->need);
    }
}

const struct queue *search_unflushed(struct diagnosis *found, struct search *search,
                                     const struct need *needs, unsigned count, bool flushes)
{
    search_all(search, needs, count);
    found->incomplete |= search->overflowed;
    for (unsigned at = 0; at < search->count; at++) {
        const struct need *need = &search->visits[at].need;
        const struct queue *queue = need->queue;
        bool by_the_call = flushes && !search->visits[at].edge;
        if (queue->handle && need->pos > queue->demand.flushed && need_is_exact(need) &&
            !queue->demand.submissions && !by_the_call) {
            add_path(found, search, at);
            return queue;
        }
    }
    return NULL;
}

bool search_add_opaque(struct diagnosis *found, const struct search *search)
{
    for (unsigned at = 0; at < search->count; at++) {
        const struct need *need = &search->visits[at].need, *opaque = &need->queue->opaque;
        if (opaque->queue && opaque->pos <= need->pos && !need_has_ended(opaque)) {
            add_path(found, search, at);
            chain_add_need(found, opaque);
            return true;
        }
    }
    return false;
}

static void add_launches(struct diagnosis *found, const struct need *need)
{
    const struct queue *queue = need->queue;
    uint64_t total = launch_list_add(found, need);
    bool is_the_launch = need->command.call && need->command.call->kind == KIND_LAUNCH;
    if (total > 1 ? queue->out_of_order : total && !is_the_launch && may_pass(found, need))
        found->out_of_order = queue->id;
}

/* The queues that others depend on come first, so that the list is in the order of running. */
void search_add_launches(struct diagnosis *found, const struct search *search)
{
    for (unsigned at = search->count; at--;) {
        const struct need *need = &search->visits[at].need;
        bool superseded = false;
        for (unsigned later = at + 1; later < search->count; later++)
            superseded |= search->visits[later].need.queue == need->queue;
        if (!superseded)
            add_launches(found, need);
    }
}
