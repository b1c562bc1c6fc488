/* Decides which queues are due a flush. It never calls the driver: flush.h does that.
 * Everything here needs the records locked.
 *
 * A command is *gated* if it stands, however indirectly, behind an unset user event, and *settled*
 * if it is wanted and not gated: nothing more is ever needed for it.
 *
 * A flush submits a whole queue, and a batch completes only when all of it can. So to want one
 * command is to want all that its queue holds, and all that those depend on. */
#ifndef CLAUTOFLUSH_GRAPH_H
#define CLAUTOFLUSH_GRAPH_H

#include "records.h"

/* Queues that may have been wanted further than they are flushed, linked by due_next. */
extern struct queue *graph_due;

/* Queues that may hold commands nobody has wanted, linked by active_next. */
extern struct queue *graph_active;

static inline position graph_gate(const struct queue *queue)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a need has a queue or a user event */
    return queue->gate ? queue->gate->from : NEVER;
}

static inline bool graph_gated(const struct need *need)
{
    return need->user ? !need->user->set : need->pos >= graph_gate(need->queue);
}

static inline bool graph_settled(const struct need *need)
{
    return !graph_gated(need) && (need->user || need->pos <= need->queue->wanted);
}

/* Whether the command is known to come after all those with a lower position. */
static inline bool graph_in_sequence(const struct need *need)
{
    return need->queue && !need->queue->out_of_order && need->pos > need->queue->tangled;
}

/* Demands. In a mode that inserts nothing, they do nothing. */
void graph_want(struct queue *queue, position pos);
void graph_want_inputs(struct queue *queue); /* what it depends on, but not the queue itself */
void graph_want_context(cl_context context); /* NULL for every context */

/* Puts the queue on the due list if it is owed a flush; and takes it off. */
void graph_review(struct queue *queue);
void graph_undue(struct queue *queue);

void graph_activate(struct queue *queue);
void graph_deactivate(struct queue *queue);

/* Adds the edges for a command that is about to be enqueued. Returns a serial for graph_retract,
 * and sets *gates if it waits for a user event, and what is before it may need a flush first. */
uint64_t graph_depend(struct queue *queue, cl_uint count, const cl_event *events,
                      const struct command *waiter, bool *gates);
void graph_retract(struct queue *queue, uint64_t serial);

/* A flush in progress, the program's or ours. */
struct flush {
    struct queue *queue;
    position pos, open_pos;
    unsigned openings;
};

struct flush graph_flush_begin(struct queue *queue);
void graph_flush_end(const struct flush *flush, bool succeeded);

/* The queue's commands up to `pos` were seen to complete. */
void graph_finished(struct queue *queue, position pos);

/* The user event has been set. */
void graph_open(struct user_event *user);

/* Forgets a dead queue's past, before its record is reused. */
void graph_clear(struct queue *queue);

#endif
