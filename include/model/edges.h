/* The dependencies between queues. */
#ifndef CLAUTOFLUSH_MODEL_EDGES_H
#define CLAUTOFLUSH_MODEL_EDGES_H

#include "model/queue.h"

/* What a wait list added. */
struct addition {
    uint64_t serial; /* for edges_retract */
    bool gates;      /* the command waits for a user event, so what is before it may need a flush */
};

/* Adds the edges for a command that is about to be enqueued. */
struct addition edges_add(struct queue *queue, cl_uint count, const cl_event *events,
                          const struct command *waiter);

/* The driver refused that command. */
void edges_retract(struct queue *queue, uint64_t serial);

/* A need was seen to complete, with all before it. So did what they waited for. Returns whether
 * that is news. */
bool edges_finished(const struct need *need);

/* A queue that this one's unflushed commands depend on, and that is not flushed that far. */
struct queue *edges_unflushed_input(const struct queue *queue);

void edges_clear(struct queue *queue);

static inline const struct edge *edges_take_undemanded(struct queue *queue)
{
    const struct edge *edge = queue->edges.undemanded;
    if (edge)
        queue->edges.undemanded = edge->next;
    return edge;
}

/* For going through a queue's edges from the newest: start with NULL, and stop at NULL. */
static inline struct edge *edges_before(const struct queue *queue, const struct edge *edge)
{
    struct edge *oldest = queue->edges.list;
    return edge == oldest ? NULL : edge ? edge->prev : oldest->prev;
}

#endif
