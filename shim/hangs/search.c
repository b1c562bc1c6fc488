#include "hangs/search.h"

#include "model/edges.h"
#include "model/gate.h"

#define MAX_LINKS 100000

void chain_add(struct diagnosis *found, const struct command *command, unsigned queue,
               unsigned user_event)
{
    struct step *last = found->step_count ? &found->steps[found->step_count - 1] : NULL;
    const struct command *before = last ? &last->command : &found->stall.call;
    bool repeats = command->call == before->call && command->site == before->site &&
                   (!last || (last->queue == queue && last->user_event == user_event));
    if (!command->call || repeats)
        return;
    if (found->step_count == HANG_STEPS)
        found->steps_left_out++;
    else
        last = &found->steps[found->step_count++];
    *last = (struct step){*command, queue, user_event, .launches = 0};
    kernels_describe(command->kernel, &last->kernel);
}

void chain_add_need(struct diagnosis *found, const struct need *need)
{
    chain_add(found, &need->command, need->queue ? need->queue->id : 0,
              need->user ? need->user->id : 0);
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

const struct user_event *chain_follow_gates(struct diagnosis *found, const struct need *need)
{
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        if (found)
            chain_add_need(found, need);
        const struct edge *gate = need->user ? NULL : need->queue->gate.edge;
        if (!gate)
            break;
        if (found) {
            chain_add(found, &gate->waiter, need->queue->id, 0);
            if (may_pass(found, need) && need->pos > gate->from)
                found->out_of_order = need->queue->id;
        }
        need = &gate->need;
    }
    return need->user;
}

static void visit(struct diagnosis *found, struct search *search, struct visit next)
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
        found->incomplete = true;
}

static void add_path(struct diagnosis *found, const struct search *search, unsigned to)
{
    unsigned path[MAX_VISITS], length = 0;
    for (; search->visits[to].edge; to = search->visits[to].parent)
        path[length++] = to;
    chain_add_need(found, &search->visits[to].need);
    while (length--) {
        const struct visit *at = &search->visits[path[length]];
        chain_add(found, &at->edge->waiter, search->visits[at->parent].need.queue->id, 0);
        chain_add_need(found, &at->need);
    }
}

const struct queue *search_unflushed(struct diagnosis *found, struct search *search,
                                     const struct need *needs, unsigned count, bool flushes)
{
    search->count = 0;
    for (unsigned i = 0; i < count; i++)
        visit(found, search, (struct visit){needs[i], NULL, 0});
    for (unsigned at = 0; at < search->count; at++) {
        const struct need *need = &search->visits[at].need;
        const struct queue *queue = need->queue;
        bool by_the_call = flushes && !search->visits[at].edge;
        if (queue->handle && need->pos > queue->demand.flushed && need_is_exact(need) &&
            !queue->demand.submissions && !by_the_call) {
            add_path(found, search, at);
            return queue;
        }
        /* The latest edge to each queue covers the earlier ones. */
        for (const struct edge *edge = NULL; (edge = edges_before(queue, edge));)
            if (edge->from <= need->pos)
                visit(found, search, (struct visit){edge->need, edge, at});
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

/* Returns whether there was room. */
static bool add_run(struct diagnosis *found, const struct queue *queue, const struct run *run,
                    uint64_t launches)
{
    cl_uint dims = run->dims;
    struct step step = {
        {&api_rows[dims ? API_clEnqueueNDRangeKernel : API_clEnqueueTask], run->site, run->kernel},
        queue->id,
        .launches = launches};
    kernels_describe((const void *)PEEK(run->tag), &step.kernel);
    if (!*step.kernel.name)
        kernels_describe(step.command.kernel, &step.kernel);
    for (unsigned i = 0; i < 3 && i < dims; i++) {
        step.global[i] = run->global[i];
        step.local[i] = run->local[i];
    }
    for (struct step *same = found->kernels; same < found->kernels + found->kernel_count; same++) {
        if (same->queue == step.queue && same->command.site == step.command.site &&
            !strcmp(same->kernel.name, step.kernel.name) &&
            !memcmp(same->global, step.global, sizeof step.global) &&
            !memcmp(same->local, step.local, sizeof step.local)) {
            same->launches += launches;
            return true;
        }
    }
    if (found->kernel_count == HANG_KERNELS)
        return false;
    found->kernels[found->kernel_count++] = step;
    return true;
}

/* The oldest run that holds a launch in this range. */
static const struct run *next_run(const struct launches *launches, uint64_t after, uint64_t until)
{
    const struct run *next = NULL;
    for (const struct run *run = launches->runs; run < launches->runs + COUNT(launches->runs);
         run++)
        if (run->first && run->first <= until && run->last > after &&
            (!next || run->first < next->first))
            next = run;
    return next;
}

static void add_launches(struct diagnosis *found, const struct need *need)
{
    const struct queue *queue = need->queue;
    uint64_t after = queue->demand.finished_launches, until = need->launches;
    uint64_t total = until > after ? until - after : 0, listed = 0;
    for (const struct run *run; after < until && launches_of(queue) &&
                                (run = next_run(launches_of(queue), after, until));) {
        uint64_t first = run->first, last = run->last;
        if (first > after)
            after = first - 1;
        last = last < until ? last : until;
        if (last <= after) /* an enqueue is rewriting it */
            break;
        if (add_run(found, queue, run, last - after))
            listed += last - after;
        after = last;
    }
    found->launches += total;
    found->launches_left_out += total - listed;
    bool is_the_launch = need->command.call && need->command.call->kind == KIND_LAUNCH;
    if (total > 1 ? queue->out_of_order : total && !is_the_launch && may_pass(found, need))
        found->out_of_order = queue->id;
}

/* Producers first: the oldest outstanding kernel is the likeliest to be the stuck one. */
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
