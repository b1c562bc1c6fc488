/* Edges, watermarks and gates. Walks keep their stack in the records, so depth costs nothing. */
#include "graph.h"

#include <stdlib.h>

#include "base/options.h"

/* Edges that no flush needs any more are kept up to this number, for hang reports. */
#define PAST_EDGES 16

struct queue *graph_due, *graph_active;

static void push(struct queue **stack, struct queue *queue)
{
    if (!queue->walking) {
        queue->walking = true;
        queue->walk_next = *stack;
        *stack = queue;
    }
}

static struct queue *pop(struct queue **stack)
{
    struct queue *queue = *stack;
    if (queue) {
        *stack = queue->walk_next;
        queue->walking = false;
    }
    return queue;
}

void graph_review(struct queue *queue)
{
    if (!options.inserts || !queue->handle || queue->wanted <= queue->flushed)
        return;
    if (queue->driver->traits & FLUSH_ONLY_SHOWS && options.mode != MODE_EAGER)
        queue->flushed = queue->wanted; /* a query makes the only flush that is needed */
    else if (!queue->due_prev)
        DL_APPEND2(graph_due, queue, due_prev, due_next);
}

void graph_undue(struct queue *queue)
{
    DL_DELETE2(graph_due, queue, due_prev, due_next);
    queue->due_prev = NULL;
}

void graph_activate(struct queue *queue)
{
    if (!queue->active && queue->handle) {
        DL_APPEND2(graph_active, queue, active_prev, active_next);
        queue->timer_pos = 0;
        queue->active = true;
    }
}

/* An enqueue raises `enqueued` and then reads `active`; we do the reverse. One of us sees the
 * other, so no command is left off the list. */
void graph_deactivate(struct queue *queue)
{
    if (!queue->active)
        return;
    queue->active = false;
    if (queue->handle && queue->enqueued > queue->wanted)
        queue->active = true;
    else
        DL_DELETE2(graph_active, queue, active_prev, active_next);
}

static bool raise_wanted(struct queue *queue, position pos)
{
    if (!options.inserts || !queue || pos <= queue->wanted)
        return false;
    queue->wanted = queue->enqueued;
    graph_review(queue);
    return true;
}

void graph_want_inputs(struct queue *queue)
{
    for (struct queue *stack = NULL; queue; queue = pop(&stack))
        for (; queue->undemanded; queue->undemanded = queue->undemanded->next)
            if (raise_wanted(queue->undemanded->need.queue, queue->undemanded->need.pos))
                push(&stack, queue->undemanded->need.queue);
}

void graph_want(struct queue *queue, position pos)
{
    if (raise_wanted(queue, pos))
        graph_want_inputs(queue);
}

void graph_want_context(cl_context context)
{
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (graph_active, queue, next, active_next) {
        if (!context || queue->context == context) {
            graph_want(queue, queue->enqueued);
            graph_deactivate(queue);
        }
    }
}

static void raise_finished(struct queue *queue, position pos)
{
    if (pos <= queue->finished)
        return;
    queue->finished = pos;
    queue->fresh_polls.count = 0;
    /* With no flushes of ours, this is how the records of a driver that submits at once go. */
    if (!options.inserts && pos > queue->wanted)
        queue->wanted = queue->flushed = pos;
}

static void remove_edge(struct queue *queue, struct edge *edge)
{
    if (queue->undemanded == edge)
        queue->undemanded = edge->next;
    DL_DELETE(queue->edges, edge);
    queue->edge_count--;
    need_drop(&edge->need);
    free(edge);
}

static void trim(struct queue *queue)
{
    struct edge *edge, *next;
    DL_FOREACH_SAFE (queue->edges, edge, next) {
        struct queue *producer = edge->need.queue;
        if (edge == queue->gate || (edge == queue->undemanded && options.inserts))
            break;
        if (edge->from <= queue->finished) {
            if (producer && !producer->out_of_order)
                raise_finished(producer, edge->need.pos);
        } else if (queue->edge_count <= PAST_EDGES || !graph_settled(&edge->need)) {
            break;
        }
        remove_edge(queue, edge);
    }
}

void graph_finished(struct queue *queue, position pos)
{
    raise_finished(queue, pos);
    trim(queue);
}

static struct queue **held_by(const struct need *need)
{
    return need->user ? &need->user->held : &need->queue->held;
}

static void set_gate(struct queue *queue, struct edge *edge)
{
    if (queue->gate)
        DL_DELETE2(*held_by(&queue->gate->need), queue, held_prev, held_next);
    queue->gate = edge;
    if (edge)
        DL_APPEND2(*held_by(&edge->need), queue, held_prev, held_next);
}

static void push_released(struct queue **stack, struct queue *held)
{
    for (; held; held = held->held_next)
        if (!graph_gated(&held->gate->need))
            push(stack, held);
}

/* Moves the gate of each stacked queue past its present edge, and those of the queues behind. */
static void advance_gates(struct queue *stack)
{
    for (struct queue *queue; (queue = pop(&stack));) {
        /* A flush does not last for a gated command (Clover), or could not be made (Oclgrind). */
        if (options.inserts && queue->handle && queue->flushed >= queue->gate->from)
            queue->flushed = queue->gate->from - 1;
        queue->openings++;

        struct edge *edge = queue->gate->next;
        while (edge && !graph_gated(&edge->need))
            edge = edge->next;
        set_gate(queue, edge);
        push_released(&stack, queue->held);
        graph_review(queue);
        queue_recycle(queue);
    }
}

void graph_open(struct user_event *user)
{
    struct queue *stack = NULL;
    user->set = true;
    push_released(&stack, user->held);
    advance_gates(stack);
}

static bool covers(const struct need *have, const struct need *need)
{
    return have->user == need->user && have->queue == need->queue && have->pos >= need->pos;
}

uint64_t graph_depend(struct queue *queue, cl_uint count, const cl_event *events,
                      const struct command *waiter, bool *gates)
{
    static uint64_t serial;
    serial++;
    trim(queue);

    /* Another thread's command may yet take this position. That only gates it needlessly. */
    position from = queue->enqueued + 1;
    const struct edge *previous = queue->edges ? queue->edges->prev : NULL;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        const struct event *event = event_lookup(events[i]);
        if (!event || event->need.queue == queue)
            continue;
        const struct need *need = &event->need;
        if (graph_settled(need) && (need->user || need->pos <= need->queue->finished))
            continue;
        struct edge *edge = allocate(sizeof *edge);
        if (!edge)
            continue;

        *edge = (struct edge){.need = *need, .from = from, .waiter = *waiter, .serial = serial};
        need_hold(need);
        DL_APPEND(queue->edges, edge);
        queue->edge_count++;
        if (!queue->undemanded)
            queue->undemanded = edge;
        if (graph_gated(need)) {
            /* The flush for the previous edge may still be on its way, on another thread. */
            *gates |= !previous || !covers(&previous->need, need) || queue->pins;
            if (!queue->gate)
                set_gate(queue, edge);
        }
    }
    if (queue->watchers)
        graph_want_inputs(queue);
    return serial;
}

void graph_retract(struct queue *queue, uint64_t serial)
{
    /* Serials rise along the list. Going backwards leaves the gate for last. */
    for (struct edge *edge = queue->edges ? queue->edges->prev : NULL, *earlier;
         edge && edge->serial >= serial; edge = earlier) {
        earlier = edge == queue->edges ? NULL : edge->prev;
        if (edge->serial != serial)
            continue;
        if (edge == queue->gate) {
            struct queue *stack = NULL;
            push(&stack, queue);
            advance_gates(stack);
        }
        remove_edge(queue, edge);
    }
}

struct flush graph_flush_begin(struct queue *queue)
{
    position pos = queue->enqueued, gate = graph_gate(queue);
    graph_want_inputs(queue);
    queue->watchers++;
    return (struct flush){queue, pos, pos < gate ? pos : gate - 1, queue->openings};
}

void graph_flush_end(const struct flush *flush, bool succeeded)
{
    struct queue *queue = flush->queue;
    queue->watchers--;
    if (succeeded) {
        /* If the gate moved meanwhile, the driver may have seen it closed. */
        bool lasts = flush->openings == queue->openings || !options.inserts;
        position pos = lasts ? flush->pos : flush->open_pos;
        if (pos > queue->flushed)
            queue->flushed = pos;
        if (flush->pos > queue->wanted)
            queue->wanted = flush->pos;
    }
    graph_review(queue);
}

void graph_clear(struct queue *queue)
{
    while (queue->edges)
        remove_edge(queue, queue->edges);
    queue->finished = queue->inserted = queue->wanted = queue->flushed = queue->enqueued;
}
