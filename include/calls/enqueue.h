/* What every clEnqueue* does around the driver's call. Call these unlocked.
 *
 * A plain command only has to be counted, which takes no lock unless its queue was idle or its
 * event's handle is new. Any other goes between
 * enqueue_begin() and enqueue_end(). */
#ifndef CLAUTOFLUSH_CALLS_ENQUEUE_H
#define CLAUTOFLUSH_CALLS_ENQUEUE_H

#include "calls/calls.h"
#include "calls/wait.h"
#include "flush/guess.h"
#include "model/count.h"

struct enqueue_state {
    struct thread *self;
    struct queue *queue;
    uint64_t serial;
    position before;
    bool blocks, waits_itself;
    cl_event own_event;
    struct queue_wait wait;
};

void enqueue_begin(struct thread *self, struct enqueue *enqueue, struct enqueue_state *state);
void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error);

/* A wait list that names only the command's own queue adds no edge. */
INLINE bool enqueue_stays_on_queue(struct thread *self, const struct enqueue *enqueue,
                                   const struct queue *queue)
{
    for (cl_uint i = 0; i < enqueue->wait_count; i++) {
        const struct event *event =
            enqueue->wait_list ? event_own(self, enqueue->wait_list[i]) : NULL;
        if (!event || event->need.queue != queue || PEEK(user_events_failed))
            return false;
    }
    return true;
}

/* The record of the command's queue if the command is plain, and otherwise NULL. */
INLINE struct queue *enqueue_plain_queue(struct thread *self, const struct enqueue *enqueue)
{
    if (enqueue->objects.count || enqueue_is_opaque(enqueue) ||
        (enqueue->blocking && *enqueue->blocking))
        return NULL;
    struct queue *queue = self->queues[0];
    if (!LIKELY(PEEK(queue->handle) == enqueue->handle) &&
        PEEK((queue = self->queues[1])->handle) != enqueue->handle)
        return NULL;
    return LIKELY(!PEEK(queue->never_plain)) && enqueue_stays_on_queue(self, enqueue, queue) ? queue
                                                                                             : NULL;
}

INLINE struct launch enqueue_launch(const struct enqueue *enqueue)
{
    return (struct launch){enqueue->kernel, enqueue->site, enqueue->range};
}

void enqueue_activate(struct queue *queue);

/* Counts a command that the driver has accepted. `before` is the count from before its call. */
INLINE position enqueue_count(struct queue *queue, const struct enqueue *enqueue,
                              const struct launch *launch, position before)
{
    position pos = count_command(queue, enqueue->kind == KIND_LAUNCH, before);
    if (!LIKELY(queue->demand.active))
        enqueue_activate(queue);
    if (enqueue->call == API_clEnqueueSVMFree)
        guess_note_release();
    if (enqueue->kind == KIND_LAUNCH && OBSERVED(launched))
        observers[0].launched(queue, pos, launch);
    return pos;
}

INLINE struct need enqueue_need(struct queue *queue, position pos, const struct enqueue *enqueue)
{
    struct command command = {&api_rows[enqueue->call], enqueue->site, enqueue->kernel};
    return (struct need){queue, NULL, pos, count_launches(queue, pos), command};
}

void enqueue_name_event(struct thread *self, cl_event handle, const struct need *need);

/* Drivers soon reuse an event's handle, so its record is often the thread's own already. */
INLINE void enqueue_end_plain(struct thread *self, struct queue *queue,
                              const struct enqueue *enqueue, const struct launch *launch,
                              position before)
{
    position pos = enqueue_count(queue, enqueue, launch, before);
    if (!*enqueue->event)
        return;
    POKE(queue->count.last_event, pos);
    struct event *event = event_own(self, **enqueue->event);
    if (event) {
        event_renew(event);
        event->need = enqueue_need(queue, pos, enqueue);
    } else {
        struct need need = enqueue_need(queue, pos, enqueue);
        enqueue_name_event(self, **enqueue->event, &need);
    }
}

#endif
