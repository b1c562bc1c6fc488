#include "model/gate.h"

#include "model/demand.h"
#include "model/event.h"

static struct queue **held_by(const struct need *need)
{
    return need->user ? &need->user->held : &need->queue->gate.held;
}

static position awaited(const struct queue *queue)
{
    return queue->gate.edge->need.pos;
}

/* Kept in order, so that a gate which moves visits only the queues that it releases. */
static void hold(struct queue **held, struct queue *queue)
{
    if (!*held || awaited(queue) < awaited(*held)) {
        DL_PREPEND2(*held, queue, gate.held_prev, gate.held_next);
        return;
    }
    struct queue *before = (*held)->gate.held_prev;
    while (awaited(before) > awaited(queue))
        before = before->gate.held_prev;
    DL_APPEND_ELEM2(*held, before, queue, gate.held_prev, gate.held_next);
}

static void set_gate(struct queue *queue, struct edge *edge)
{
    struct gate *gate = &queue->gate;
    if (gate->edge)
        DL_DELETE2(*held_by(&gate->edge->need), queue, gate.held_prev, gate.held_next);
    gate->edge = edge;
    if (edge)
        hold(held_by(&edge->need), queue);
    else
        gate->sent = gate->doubtful = false;
}

void gate_close(struct queue *queue, struct edge *edge)
{
    const struct need *need = &edge->need;
    if (!queue->gate.edge)
        set_gate(queue, edge);
    if (need->queue && (!need_is_exact(need) || gate_may_be_overtaken(need->queue)))
        queue->gate.doubtful = true;
}

void gate_send(struct queue *queue)
{
    queue->gate.sent = queue->gate.edge != NULL;
}

static void push_released(struct queue **stack, struct queue *held)
{
    for (; held && !need_is_gated(&held->gate.edge->need); held = held->gate.held_next)
        queue_push(stack, held);
}

/* Moves the gate of each stacked queue past its present edge, and those of the queues behind. */
static void advance(struct queue *stack)
{
    for (struct queue *queue; (queue = queue_pop(&stack));) {
        struct edge *edge = queue->gate.edge;
        /* On some drivers a flush does not last for a gated command. */
        demand_unflush(queue, edge->from - 1);
        queue->gate.generation++;
        do {
            if (user_events_failed)
                gate_inherit_failure(queue, &edge->need, edge->from, &edge->waiter);
            edge = edge->next;
        } while (edge && !need_is_gated(&edge->need));
        set_gate(queue, edge);
        push_released(&stack, queue->gate.held);
        queue_recycle(queue);
    }
}

void gate_pass(struct queue *queue)
{
    struct queue *stack = NULL;
    queue_push(&stack, queue);
    advance(stack);
}

void gate_open(struct user_event *user)
{
    struct queue *stack = NULL;
    push_released(&stack, user->held);
    advance(stack);
}

static bool is_outlived(const struct failure *failure)
{
    return failure->passed >= failure->from;
}

struct user_event *gate_failure_of(const struct need *need)
{
    if (need->user)
        return need->user->status < 0 ? need->user : NULL;
    const struct failure *failure = &need->queue->gate.failure;
    bool behind = need->pos >= failure->from && need_is_exact(need) &&
                  (!is_outlived(failure) || need->pos <= failure->passed);
    return behind ? failure->user : NULL;
}

void gate_inherit_failure(struct queue *queue, const struct need *need, position from,
                          const struct command *waiter)
{
    struct failure *failure = &queue->gate.failure;
    struct user_event *user = gate_failure_of(need);
    if (!user || (failure->user && !is_outlived(failure)))
        return;
    user_event_hold(user);
    user_event_drop(failure->user);
    *failure = (struct failure){user, from, 0, *waiter};
}

void gate_outlive_failure(const struct need *need)
{
    struct failure *failure = &need->queue->gate.failure;
    if (failure->user && !is_outlived(failure) && need->pos >= failure->from)
        failure->passed = need->pos;
}

void gate_forget_failure(struct queue *queue)
{
    user_event_drop(queue->gate.failure.user);
    queue->gate.failure = (struct failure){0};
}
