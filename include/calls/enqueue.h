/* What every clEnqueue* does around the driver's call. Call these unlocked. */
#ifndef CLAUTOFLUSH_CALLS_ENQUEUE_H
#define CLAUTOFLUSH_CALLS_ENQUEUE_H

#include "base/lock.h"
#include "calls/wait.h"
#include "model/count.h"
#include "model/event.h"

/* One call. The pointers are to the wrapper's own parameters, which enqueue_begin may rewrite. */
struct enqueue {
    enum api_call call;
    enum call_kind kind;
    call_site site;
    cl_command_queue handle;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event **event;
    cl_bool *blocking;
    cl_kernel kernel;
    struct range range;
    struct {
        cl_uint count;
        void *const *handles;
    } semaphores;
};

struct enqueue_state {
    struct thread *self;
    struct queue *queue;
    uint64_t serial;
    position before;
    struct debt *inputs;
    bool blocks, waits_itself;
    cl_event own_event;
    struct queue_wait wait;
};

/* The slow path. Make the call through the table that enqueue_begin returns. */
const union api *enqueue_begin(struct thread *self, struct enqueue *enqueue,
                               struct enqueue_state *state);
void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error);

void enqueue_activate(struct queue *queue);

/* Locked: memory has run out. */
void enqueue_lost_event_and_unlock(void);

/* The queue's record, if this call can take the fast path: no lock, and no memory shared with other
 * queues unless it returns an event. Then enqueue_count is all that it needs. */
INLINE struct queue *enqueue_fast_queue(const struct thread *self, const struct enqueue *enqueue)
{
    if (enqueue->wait_count || enqueue->semaphores.count ||
        (enqueue->blocking && *enqueue->blocking))
        return NULL;
    struct queue *queue = self->queues[0];
    if (!LIKELY(PEEK(queue->fast_handle) == enqueue->handle)) {
        queue = self->queues[1];
        if (PEEK(queue->fast_handle) != enqueue->handle)
            return NULL;
    }
    if (!queue)
        __builtin_unreachable();
    return queue;
}

INLINE void enqueue_describe(struct need *need, struct queue *queue, position pos,
                             const struct enqueue *enqueue)
{
    need->queue = queue;
    need->pos = pos;
    need->launches = count_launches(queue, pos);
    need->command = (struct command){&api_rows[enqueue->call], enqueue->site, enqueue->kernel};
}

/* Locked. Returns false when memory has run out. */
INLINE bool enqueue_name(cl_event handle, struct queue *queue, position pos,
                         const struct enqueue *enqueue)
{
    struct event *event = event_claim(handle);
    if (LIKELY(event))
        enqueue_describe(&event->need, queue, pos, enqueue);
    return event;
}

/* The driver has accepted a command. `before` is the queue's count from before it was called. */
INLINE position enqueue_count(struct queue *queue, const struct enqueue *enqueue, position before)
{
    position pos = count_command(queue, enqueue->kind == KIND_LAUNCH, before);
    if (enqueue->kind == KIND_LAUNCH &&
        !LIKELY(launches_continue_run(&queue->launches, enqueue->kernel, enqueue->site,
                                      &enqueue->range))) {
        struct range range = enqueue->range;
        launches_begin_run(&queue->launches, count_launches(queue, pos),
                           PEEK(queue->demand.finished_launches), enqueue->kernel, enqueue->site,
                           &range);
    }
    if (!LIKELY(queue->demand.active))
        enqueue_activate(queue);
    return pos;
}

INLINE void enqueue_end_fast(struct queue *queue, const struct enqueue *enqueue, position before)
{
    position pos = enqueue_count(queue, enqueue, before);
    if (!*enqueue->event)
        return;
    lock();
    if (LIKELY(enqueue_name(**enqueue->event, queue, pos, enqueue)))
        unlock();
    else
        enqueue_lost_event_and_unlock();
}

#endif
