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
    bool blocks, waits_itself;
    cl_event own_event;
    struct wait wait;
};

/* The long way. Make the call through the table that enqueue_begin returns. */
const union api *enqueue_begin(struct enqueue *enqueue, struct enqueue_state *state);
void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error);

void enqueue_activate(struct queue *queue);
void enqueue_event(cl_event event, struct queue *queue, position pos,
                   const struct command *command);

/* The record, if this call can take the short way: no lock, and no memory shared with other queues
 * unless it returns an event. Then enqueue_count is all that it needs. */
INLINE struct queue *enqueue_is_plain(const struct enqueue *enqueue)
{
    if (enqueue->wait_count || enqueue->at_once || (enqueue->blocking && *enqueue->blocking))
        return NULL;
    struct queue *queue = queue_cache[0];
    if (!LIKELY(queue && PEEK(queue->handle) == enqueue->handle)) {
        queue = queue_cache[1];
        if (!queue || PEEK(queue->handle) != enqueue->handle)
            return NULL;
    }
    return LIKELY(!PEEK(queue->careful)) ? queue : NULL;
}

INLINE void copy_sizes(_Atomic size_t *to, const size_t *from, cl_uint dims)
{
    POKE(to[0], from ? from[0] : 0);
    if (from) {
        POKE(to[1], dims > 1 ? from[1] : 0);
        if (dims > 1)
            POKE(to[2], dims > 2 ? from[2] : 0);
    }
}

/* The driver has accepted a command. */
INLINE position enqueue_count(struct queue *queue, const struct enqueue *enqueue)
{
    position pos = ++queue->enqueued;
    if (enqueue->call == API_clEnqueueNDRangeKernel || enqueue->call == API_clEnqueueTask) {
        struct launch *launch =
            &queue->launches[pos - PEEK(queue->finished) > HISTORY][pos % HISTORY];
        POKE(launch->kernel, enqueue->command.kernel);
        POKE(launch->site, enqueue->command.site);
        copy_sizes(launch->global, enqueue->range.global, enqueue->range.dims);
        copy_sizes(launch->local, enqueue->range.local, enqueue->range.dims);
        POKE(launch->pos, pos);
    }
    if (!LIKELY(queue->active))
        enqueue_activate(queue);
    if (enqueue->event && *enqueue->event) {
        struct command command = enqueue->command; /* so that the rest can stay in registers */
        enqueue_event(**enqueue->event, queue, pos, &command);
    }
    return pos;
}

#endif
