/* Finds why a wait does not end. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "graph.h"
#include "hang.h"

#define MAX_LINKS 100000
#define MAX_USER_EVENTS 32 /* in one chain */

/* A breadth-first search along the edges. */
struct search {
    unsigned count;
    struct visit {
        struct need need;
        const struct edge *edge; /* that led here, */
        unsigned parent;         /* from this visit */
    } visits[HANG_VISITS];
};

static void add_step(struct diagnosis *found, const struct command *command, unsigned queue,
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

static void add_need(struct diagnosis *found, const struct need *need)
{
    add_step(found, &need->command, need->queue ? need->queue->id : 0,
             need->user ? need->user->id : 0);
}

static void visit(struct diagnosis *found, struct search *search, struct visit next)
{
    if (!next.need.queue || next.need.pos <= next.need.queue->finished)
        return;
    for (unsigned i = 0; i < search->count; i++)
        if (search->visits[i].need.queue == next.need.queue &&
            search->visits[i].need.pos >= next.need.pos)
            return;
    if (search->count < HANG_VISITS)
        search->visits[search->count++] = next;
    else
        found->incomplete = true;
}

static void add_path(struct diagnosis *found, const struct search *search, unsigned to)
{
    unsigned path[HANG_VISITS], length = 0;
    for (; search->visits[to].edge; to = search->visits[to].parent)
        path[length++] = to;
    add_need(found, &search->visits[to].need);
    while (length--) {
        const struct visit *at = &search->visits[path[length]];
        add_step(found, &at->edge->waiter, search->visits[at->parent].need.queue->id, 0);
        add_need(found, &at->need);
    }
}

/* Fills the search with all that the needs depend on, unless it meets an unflushed queue first. */
static bool find_unflushed(struct diagnosis *found, struct search *search, const struct need *needs,
                           unsigned count)
{
    search->count = 0;
    for (unsigned i = 0; i < count; i++)
        visit(found, search, (struct visit){needs[i], NULL, 0});
    for (unsigned at = 0; at < search->count; at++) {
        const struct need *need = &search->visits[at].need;
        const struct queue *queue = need->queue;
        bool by_the_call = !search->visits[at].edge && needs == found->stall.needs &&
                           !found->stall.polls; /* a wait flushes what it names */
        if (queue->handle && need->pos > queue->flushed && !queue->watchers && !by_the_call) {
            add_path(found, search, at);
            found->verdict = HANG_UNFLUSHED;
            found->culprit = queue->id;
            return true;
        }
        /* The latest edge to each queue covers the earlier ones. */
        for (const struct edge *edge = queue->edges ? queue->edges->prev : NULL; edge;
             edge = edge == queue->edges ? NULL : edge->prev)
            if (edge->from <= need->pos)
                visit(found, search, (struct visit){edge->need, edge, at});
    }
    return false;
}

/* The user event behind a gated need. `found`, unless it is NULL, gets the chain. */
static const struct user_event *follow_gates(struct diagnosis *found, const struct need *need)
{
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        if (found)
            add_need(found, need);
        if (need->user || !need->queue->gate)
            break;
        if (found)
            add_step(found, &need->queue->gate->waiter, need->queue->id, 0);
        need = &need->queue->gate->need;
    }
    return need->user;
}

/* Programs hand a callback its user event as the data, or near the start of it. That memory may be
 * gone, so it is read through the kernel. */
static bool is_given(int memory, const void *data, cl_event handle)
{
    cl_event words[8] = {NULL};
    if (data == handle)
        return true;
    ssize_t size = data ? pread(memory, words, sizeof words, (off_t)(uintptr_t)data) : 0;
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *words; i++)
        if (words[i] == handle)
            return true;
    return false;
}

static bool awaits_callback(const struct event *event)
{
    const struct need *need = &event->need;
    return event->callback_site &&
           (need->user ? !need->user->set : need->pos > need->queue->finished);
}

/* The event whose callback appears to be meant to set the user event. */
static const struct event *find_setter(struct diagnosis *found, const struct user_event *user)
{
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    const struct event *event = NULL;
    found->callback_behind = NULL;
    while ((event = event_next(event))) {
        if (!awaits_callback(event) || event->need.user == user)
            continue;
        if (is_given(memory, event->callback_data, user->handle))
            break;
        if (graph_gated(&event->need) && follow_gates(NULL, &event->need) == user)
            found->callback_behind = event->callback_site;
    }
    if (memory >= 0)
        close(memory);
    return event;
}

static void explain_gate(struct diagnosis *found, struct search *search, const struct need *need)
{
    const struct user_event *seen[MAX_USER_EVENTS], *user;
    for (unsigned count = 0; count < MAX_USER_EVENTS && (user = follow_gates(found, need));) {
        found->culprit = user->id;
        found->verdict = user->references ? HANG_USER_EVENT_UNSET : HANG_USER_EVENT_RELEASED;
        for (unsigned i = 0; i < count; i++)
            if (seen[i] == user)
                found->verdict = HANG_CYCLE;
        seen[count++] = user;
        const struct event *setter =
            found->verdict == HANG_USER_EVENT_UNSET ? find_setter(found, user) : NULL;
        if (!setter)
            return;

        need = &setter->need;
        add_step(found, &(struct command){"clSetEventCallback", setter->callback_site, NULL}, 0, 0);
        if (!graph_gated(need)) {
            if (!find_unflushed(found, search, need, 1))
                add_need(found, need);
            return;
        }
    }
}

static void add_launch(struct diagnosis *found, const struct queue *queue,
                       const struct launch *launch)
{
    struct step step = {
        {"clEnqueueNDRangeKernel", launch->site, launch->kernel}, queue->id, .launches = 1};
    kernels_describe(step.command.kernel, &step.kernel);
    for (unsigned i = 0; i < 3 && i < launch->dims; i++) {
        step.global[i] = launch->global[i];
        step.local[i] = launch->local[i];
    }
    if (!launch->dims)
        step.command.call = "clEnqueueTask";
    for (struct step *same = found->kernels; same < found->kernels + found->kernel_count; same++) {
        if (same->queue == step.queue && same->command.site == step.command.site &&
            !strcmp(same->kernel.name, step.kernel.name) &&
            !memcmp(same->global, step.global, sizeof step.global) &&
            !memcmp(same->local, step.local, sizeof step.local)) {
            same->launches++;
            return;
        }
    }
    if (found->kernel_count < HANG_KERNELS)
        found->kernels[found->kernel_count++] = step;
    else
        found->more_kernels = true;
}

/* The launches above `after`, oldest first. */
static void add_launches(struct diagnosis *found, const struct need *need, position after)
{
    const struct launch *all = need->queue->launches, *next;
    found->more_kernels |= need->pos - after > 2 * (position)HISTORY;
    do {
        next = NULL;
        for (const struct launch *launch = all; launch < all + 2 * (size_t)HISTORY; launch++)
            if (launch->pos > after && launch->pos <= need->pos &&
                (!next || launch->pos < next->pos))
                next = launch;
        if (next) {
            add_launch(found, need->queue, next);
            after = next->pos;
        }
    } while (next);
}

static void explain_flushed(struct diagnosis *found, const struct search *search)
{
    /* Producers first: the oldest outstanding kernel is the likeliest to be the stuck one. */
    for (unsigned at = search->count; at--;) {
        const struct need *need = &search->visits[at].need;
        bool superseded = false;
        for (unsigned later = at + 1; later < search->count; later++)
            superseded |= search->visits[later].need.queue == need->queue;
        if (!superseded)
            add_launches(found, need, need->queue->finished);
    }
    if (found->stall.fresh_markers)
        found->verdict = HANG_FRESH_MARKERS;
    else if (found->kernel_count && !found->incomplete)
        found->verdict = HANG_ALL_FLUSHED;
    if (search->count && (found->stall.fresh_markers || !found->kernel_count))
        add_need(found, &search->visits[0].need);
}

struct diagnosis *hang_diagnose(const struct stall *stall)
{
    struct diagnosis *found = calloc(1, sizeof *found + sizeof(struct search));
    if (!found)
        return NULL;
    struct search *search = (struct search *)(found + 1);
    found->stall = *stall;
    found->incomplete = out_of_memory;
    if (stall->count == 1 && stall->needs->queue)
        found->queue = stall->needs->queue->id;

    unsigned gated = 0;
    while (gated < stall->count && !graph_gated(&stall->needs[gated]))
        gated++;
    if (gated < stall->count)
        explain_gate(found, search, &stall->needs[gated]);
    else if (!find_unflushed(found, search, stall->needs, stall->count))
        explain_flushed(found, search);
    found->stall.needs = NULL;
    return found;
}
