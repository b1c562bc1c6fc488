#include "model/gate.h"

#include "model/demand.h"
#include "model/event.h"

static struct queue **behind_of(const struct need *need)
{
    return need->user ? &need->user->behind : &need->queue->gate.behind;
}

static position awaited(const struct queue *queue)
{
    return queue->gate.edge->need.pos;
}

/* Kept in order, so that a gate which moves visits only the queues that it releases. */
static void line_up(struct queue **behind, struct queue *queue)
{
    if (!*behind || awaited(queue) < awaited(*behind)) {
        DL_PREPEND2(*behind, queue, gate.behind_prev, gate.behind_next);
        return;
    }
    struct queue *before = (*behind)->gate.behind_prev;
    while (awaited(before) > awaited(queue))
        before = before->gate.behind_prev;
    DL_APPEND_ELEM2(*behind, before, queue, gate.behind_prev, gate.behind_next);
}

static void set_gate(struct queue *queue, struct edge *edge)
{
    struct gate *gate = &queue->gate;
    if (gate->edge)
        DL_DELETE2(*behind_of(&gate->edge->need), queue, gate.behind_prev, gate.behind_next);
    gate->edge = edge;
    if (edge)
        line_up(behind_of(&edge->need), queue);
    else
        gate->sent = gate->doubtful = false;
}

void gate_close(struct queue *queue, struct edge *edge)
{
    ASSERT_LOCKED();
    const struct need *need = &edge->need;
    if (!queue->gate.edge)
        set_gate(queue, edge);
    if (need->queue && (!need_is_exact(need) || gate_may_be_overtaken(need->queue)))
        queue->gate.doubtful = true;
}

void gate_send(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->gate.sent = queue->gate.edge != NULL;
}

static void push_released(struct queue **stack, struct queue *behind)
{
    for (; behind && !need_is_gated(&behind->gate.edge->need); behind = behind->gate.behind_next)
        queue_push(stack, behind);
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
        push_released(&stack, queue->gate.behind);
        queue_recycle(queue);
    }
}

void gate_pass(struct queue *queue)
{
    ASSERT_LOCKED();
    struct queue *stack = NULL;
    queue_push(&stack, queue);
    advance(stack);
}

void gate_open(struct user_event *user)
{
    ASSERT_LOCKED();
    struct queue *stack = NULL;
    push_released(&stack, user->behind);
    advance(stack);
}

static bool is_outlived(const struct failure *failure)
{
    return failure->passed >= failure->from;
}

struct user_event *gate_failure_of(const struct need *need)
{
    ASSERT_LOCKED();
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
    ASSERT_LOCKED();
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
    ASSERT_LOCKED();
    struct failure *failure = &need->queue->gate.failure;
    if (failure->user && !is_outlived(failure) && need->pos >= failure->from)
        failure->passed = need->pos;
}

void gate_forget_failure(struct queue *queue)
{
    ASSERT_LOCKED();
    user_event_drop(queue->gate.failure.user);
    queue->gate.failure = (struct failure){0};
}
