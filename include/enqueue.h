/* What every clEnqueue* does around the driver's call. Call these unlocked. */
#ifndef CLAUTOFLUSH_ENQUEUE_H
#define CLAUTOFLUSH_ENQUEUE_H

#include "wait.h"

struct range {
    cl_uint dims;
    const size_t *global, *local;
};

/* One call. The pointers are to the wrapper's own parameters, which enqueue_begin may rewrite. */
struct enqueue {
    enum api_call call;
    struct command command;
    cl_command_queue handle;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event **event;
    cl_bool *blocking;
    struct range range;
    bool at_once; /* others wait for it in ways that no event shows */
};

struct enqueue_state {
    struct queue *queue;
    uint64_t serial;
    position before;
    bool blocks, waits_itself;
    cl_event own_event;
    struct waiting wait;
};

/* The long way. Make the call through the table that enqueue_begin returns. */
const union api *enqueue_begin(struct enqueue *enqueue, struct enqueue_state *state);
void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error);

void enqueue_activate(struct queue *queue);
void enqueue_tangled(struct queue *queue);

/* Whether this call can take the short way: no lock, and no memory shared with other queues unless
 * it returns an event. Then enqueue_count on *queue is all that it needs. */
INLINE bool enqueue_is_plain(const struct enqueue *enqueue, struct queue **queue)
{
    if (enqueue->wait_count || enqueue->at_once || (enqueue->blocking && *enqueue->blocking))
        return false;
    *queue = queue_cache[0];
    if (LIKELY(PEEK((*queue)->plain) == enqueue->handle))
        return true;
    *queue = queue_cache[1];
    return PEEK((*queue)->plain) == enqueue->handle;
}

INLINE void note_size(struct launch *launch, const struct range *range, unsigned dim)
{
    POKE(launch->global[dim], range->global ? range->global[dim] : 0);
    POKE(launch->local[dim], range->local ? range->local[dim] : 0);
}

INLINE void note_launch(struct queue *queue, position pos, const struct enqueue *enqueue)
{
    const struct range *range = &enqueue->range;
    bool recent = pos - PEEK(queue->finished) > HISTORY;
    struct launch *launch = &queue->launches[recent ? pos % HISTORY + HISTORY : pos % HISTORY];
    POKE(launch->kernel, enqueue->command.kernel);
    POKE(launch->site, enqueue->command.site);
    POKE(launch->dims, range->dims);
    if (LIKELY(range->dims == 1))
        note_size(launch, range, 0);
    else
        for (unsigned dim = 0; dim < range->dims && dim < 3; dim++)
            note_size(launch, range, dim);
    POKE(launch->pos, pos);
}

/* The driver has accepted a command. `before` is the queue's count from before it was called. */
INLINE position enqueue_count(struct queue *queue, const struct enqueue *enqueue, position before)
{
    position pos = ++queue->enqueued;
    const struct command *command = &enqueue->command;
    if (enqueue->call == API_clEnqueueNDRangeKernel || enqueue->call == API_clEnqueueTask)
        note_launch(queue, pos, enqueue);
    if (!LIKELY(queue->active))
        enqueue_activate(queue);
    if (enqueue->event && *enqueue->event) {
        if (!LIKELY(pos == before + 1))
            enqueue_tangled(queue);
        event_add(**enqueue->event, queue, pos, command->call, command->site, command->kernel);
    }
    return pos;
}

#endif
