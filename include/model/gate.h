/* Which commands stand behind user events that are unset, or that have failed.
 *
 * A queue's gate is its first edge that leads, however indirectly, to an unset user event. The
 * commands from there on are gated. */
#ifndef CLAUTOFLUSH_MODEL_GATE_H
#define CLAUTOFLUSH_MODEL_GATE_H

#include "model/queue.h"

/* The position of the first gated command, or NEVER. */
static inline position gate_position(const struct queue *queue)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a need has a queue or a user event */
    return queue->gate.edge ? queue->gate.edge->from : NEVER;
}

static inline bool need_is_gated(const struct need *need)
{
    return need->user ? !need->user->set : need->pos >= gate_position(need->queue);
}

/* Whether a command that the model takes to be gated might run before the gate opens. */
static inline bool gate_may_be_overtaken(const struct queue *queue)
{
    return queue->gate.doubtful || queue->out_of_order ||
           queue->count.unordered_until >= gate_position(queue);
}

/* The queue has gained this edge, whose need is gated. */
void gate_close(struct queue *queue, struct edge *edge);

/* A gated command is about to be given to the driver. */
void gate_send(struct queue *queue);

/* Moves the gate past its edge, which is being taken back. */
void gate_pass(struct queue *queue);

/* The user event has been set. */
void gate_open(struct user_event *user);

/* The failed user event that the need is, or stands behind on its own queue; or NULL. */
struct user_event *gate_failure_of(const struct need *need);

/* A command at `from` is to wait for the need, which may have failed. */
void gate_inherit_failure(struct queue *queue, const struct need *need, position from,
                          const struct command *waiter);

/* The need has ended, well or badly, so a failure before it does not hold the queue up. */
void gate_outlive_failure(const struct need *need);
void gate_forget_failure(struct queue *queue);

#endif
