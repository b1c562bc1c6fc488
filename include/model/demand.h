/* Decides which queues are due a flush.
 *
 * A flush submits a whole queue, and a batch completes only when all of it can. So to demand one
 * command is to demand all that its queue holds, and all that those commands depend on. */
#ifndef CLAUTOFLUSH_MODEL_DEMAND_H
#define CLAUTOFLUSH_MODEL_DEMAND_H

#include "log/options.h"
#include "model/queue.h"

/* Queues that may have been demanded further than they are flushed, linked by due_next. The latest
 * comes first, so a producer is usually ahead of the consumer that led to it. */
extern HIDDEN struct queue *demand_due;

/* Queues that may hold commands which nobody has demanded, linked by active_next. */
extern HIDDEN struct queue *demand_active;

/* Counts the times that a queue was seen to get further, with this process's own commands. */
extern HIDDEN _Atomic uint64_t demand_completions;

/* In a mode that inserts nothing, these three do nothing. A NULL queue is accepted. */
void demand_queue(struct queue *queue, position pos);
void demand_inputs(struct queue *queue); /* what it depends on, but not the queue itself */

/* For a wait on what no event shows: every queue of the context, and any other with a callback. */
void demand_context(cl_context context);

static inline bool demand_is_unmet(const struct queue *queue)
{
    return PEEK(queue->handle) && queue->demand.demanded > queue->demand.flushed;
}

/* Puts the queue on the due list if it is owed a flush; takes it off; and moves it to the front. */
void demand_mark_due(struct queue *queue);
void demand_leave_due(struct queue *queue);
void demand_hasten(struct queue *queue);

void demand_activate(struct queue *queue);
void demand_deactivate(struct queue *queue); /* unless it has undemanded commands */

/* The timer is to leave the queue alone until its next command. */
void demand_hide_from_timer(struct queue *queue);

/* A flush or a wait in progress, the program's or ours. It keeps the record from reuse, and an
 * edge that is added meanwhile is demanded at once, since the driver may include that command. */
struct submission {
    struct queue *queue;
    position pos;
    position open_pos; /* the part of it that is before the gate */
    unsigned gate_generation;
    bool blocks, inserted;
};

/* Demands the queue's inputs. */
void submission_begin(struct submission *submission, struct queue *queue);

/* It is a flush of ours. */
void submission_insert(struct submission *submission);

/* The call may hold the driver's lock on the queue until it returns. */
void submission_block(struct submission *submission);
void submission_end(const struct submission *submission, bool flushed);

/* A queue that depends on no other has nothing to demand, so its flush or wait takes no lock. This
 * returns false, having begun nothing, for any other queue. We count the submission and then look
 * for edges, and edges_add() does the reverse, so one of us sees the other. */
INLINE bool submission_begin_plain(struct queue *queue, position pos)
{
    struct demand *demand = &queue->demand;
    if (PEEK(queue->never_plain) || PEEK(queue->edges.count))
        return false;
    demand->submissions++;
    if (!LIKELY(!queue->edges.count)) {
        demand->submissions--;
        return false;
    }
    POKE(demand->by_program, PEEK(demand->by_program) + 1);
    POKE(demand->submitting, pos);
    return true;
}

/* It has flushed up to `pos`. Returns false if the queue has been released meanwhile, and must now
 * be given to queue_recycle(). */
INLINE bool submission_end_plain(struct queue *queue, position pos)
{
    raise_to(&queue->demand.flushed, pos);
    raise_to(&queue->demand.demanded, pos);
    queue->demand.submissions--;
    return LIKELY(queue->handle);
}

/* The driver needs no flush to meet the present demand. */
void demand_waive(struct queue *queue);

/* Flushes keep failing. The demand is dropped, so that the next one tries again. */
void demand_give_up(struct queue *queue);

/* The program has waited for the need, whatever came of it. It needs no lock. */
static inline void demand_waited(const struct need *need)
{
    raise_to(&need->queue->demand.waited, need->pos);
}

/* Earlier flushes cannot be relied on beyond this position. */
void demand_unflush(struct queue *queue, position pos);

/* The queue's commands up to the need were seen to complete. Returns whether that is news. It needs
 * no lock. */
INLINE bool demand_finished(const struct need *need)
{
    struct demand *demand = &need->queue->demand;
    if (!raise_to(&demand->finished, need->pos))
        return false;
    POKE(demand->finished_launches, need->launches);
    if (need->pos > demand->inherited)
        POKE(demand_completions, PEEK(demand_completions) + 1);
    /* With no flushes of ours, this is how we learn that a driver submits at once. */
    if (!options.inserts && raise_to(&demand->demanded, need->pos))
        raise_to(&demand->flushed, need->pos);
    return true;
}

void demand_retire(struct queue *queue);
void demand_after_fork(void);

#endif
