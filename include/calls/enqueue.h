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

/* Whether the command waits for something that no event shows. */
INLINE bool enqueue_is_opaque(const struct enqueue *enqueue)
{
    return enqueue->call == API_clEnqueueNativeKernel ||
           enqueue->call == API_clEnqueueWaitSemaphoresKHR ||
           enqueue->call == API_clEnqueueReadHostPipeINTEL ||
           enqueue->call == API_clEnqueueWriteHostPipeINTEL;
}

/* Whether this call can take the fast path: no lock, and no memory shared with other queues unless
 * it returns an event. If so, *queue is its record. */
INLINE bool enqueue_is_plain(const struct thread *self, const struct enqueue *enqueue,
                             struct queue **queue)
{
    if (enqueue->wait_count || enqueue->semaphores.count || enqueue_is_opaque(enqueue) ||
        (enqueue->blocking && *enqueue->blocking))
        return false;
    *queue = self->queues[0];
    if (LIKELY(PEEK((*queue)->fast_handle) == enqueue->handle))
        return true;
    *queue = self->queues[1];
    return PEEK((*queue)->fast_handle) == enqueue->handle;
}

INLINE void enqueue_describe(struct event *event, struct queue *queue, position pos,
                             struct command command)
{
    event->need.queue = queue;
    event->need.pos = pos;
    event->need.launches = count_launches(queue, pos);
    event->need.command = command;
}

/* The fast path makes no call of its own before the driver's, so that the arguments stay in their
 * registers. What is rare is left in the thread's record for these two. */
void enqueue_end_unusual(struct thread *self, struct queue *queue, position before,
                         position expected);
cl_int enqueue_end_event(struct thread *self, struct queue *queue, position pos, cl_event event,
                         const struct api_row *call);

/* Returns the count that the queue should still have after the call; or NEVER, for a launch that is
 * unlike the queue's last. */
INLINE position enqueue_begin_fast(struct thread *self, const struct queue *queue,
                                   const struct enqueue *enqueue)
{
    const struct range *range = &enqueue->range;
    position before = PEEK(queue->count.enqueued);
    self->launch.kernel = enqueue->kernel;
    if (enqueue->kind != KIND_LAUNCH ||
        LIKELY(PEEK(queue->launches.signature) ==
               launch_signature(enqueue->kernel, enqueue->site, range)))
        return before;
    self->launch.range = (struct range){range->dims, NULL, range->global, range->local};
    self->launch.before = before;
    return NEVER;
}

INLINE cl_int enqueue_end_fast(struct thread *self, struct queue *queue,
                               const struct enqueue *enqueue, position expected)
{
    position before = count_next(queue, enqueue->kind == KIND_LAUNCH);
    if (!LIKELY(before == expected && queue->demand.active))
        enqueue_end_unusual(self, queue, before, expected);
    if (!*enqueue->event)
        return CL_SUCCESS;
    const struct api_row *call = &api_rows[enqueue->call];
    struct event *own = event_claim_own(self, **enqueue->event);
    if (!own)
        return enqueue_end_event(self, queue, before + 1, **enqueue->event, call);
    enqueue_describe(own, queue, before + 1,
                     (struct command){call, PEEK(self->caller), self->launch.kernel});
    return CL_SUCCESS;
}

#endif
