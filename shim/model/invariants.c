#include "model/invariants.h"

#include "model/callback.h"
#include "model/demand.h"
#include "model/event.h"
#include "model/gate.h"

/* A walk of every record at every unlock would make the large tests take hours. */
#define MOST_CHECKED 64

static bool watermarks_are_valid(const struct queue *queue)
{
    const struct demand *demand = &queue->demand;
    return demand->flushed <= queue->count.enqueued && demand->demanded <= queue->count.enqueued &&
           demand->finished <= queue->count.enqueued && demand->inserted <= queue->count.enqueued &&
           demand->inserting + demand->blocked <= demand->submissions;
}

/* No edge before the gate is gated, and the gate is. */
static bool edges_are_valid(const struct queue *queue)
{
    const struct edge *edge = queue->edges.list, *gate = queue->gate.edge;
    bool valid = !gate || need_is_gated(&gate->need), saw_gate = false;
    unsigned count = 0;
    for (; edge && count < MOST_CHECKED; edge = edge->next, count++) {
        saw_gate |= edge == gate;
        valid &= !edge->need.queue != !edge->need.user && edge->need.queue != queue &&
                 (!edge->next || edge->from <= edge->next->from) &&
                 (saw_gate || !edge->need.user || edge->need.user->set);
    }
    return valid && (edge || (count == queue->edges.count && saw_gate == (gate != NULL)));
}

static bool queue_is_valid(const struct queue *queue)
{
    return queue->handle == queue->key && queue->references && !queue->spare && !queue->walking &&
           !queue->release.handle && (queue->gate.edge || !queue->gate.sent) &&
           watermarks_are_valid(queue) && edges_are_valid(queue);
}

static bool event_is_valid(const struct event *event)
{
    return !event->owner || (event->owner->event == event && event->owner->handle == event->handle);
}

static bool thread_is_valid(const struct thread *thread)
{
    return thread->outer && thread->wait.count <= thread->wait.room;
}

static bool callback_is_valid(const struct callback *callback)
{
    return !callback->need.queue || callback->need.queue->callbacks;
}

#define CHECK_EACH(type, first, next)                                                              \
    do {                                                                                           \
        unsigned left = MOST_CHECKED;                                                              \
        for (const struct type *each = first; each && left--; each = next) {                       \
            UNUSED bool valid = type##_is_valid(each);                                             \
            ASSERT(valid &&#type);                                                                 \
        }                                                                                          \
    } while (0)

void model_check_invariants(void)
{
    CHECK_EACH(queue, queue_next(NULL), queue_next(each));
    CHECK_EACH(event, event_next(NULL), event_next(each));
    CHECK_EACH(thread, threads, each->next);
    CHECK_EACH(callback, callbacks, each->next);
}
