#include "model/queue.h"

#include <stdlib.h>

#include "model/count.h"
#include "model/demand.h"
#include "model/edges.h"
#include "model/gate.h"
#include "os/memory.h"

/* Dead records rest a while before reuse, so that reports can still name their commands. */
#define RESTING 16

struct queue queue_none = {.never_plain = true};

static struct queue *live;
static unsigned last_id;

static struct queue *reuse(struct spare_queues *spares)
{
    if (spares->count <= RESTING)
        return NULL;
    struct queue *queue = spares->first;
    spares->first = queue->spare_next;
    spares->count--;
    queue->spare = false;
    edges_clear(queue);
    gate_forget_failure(queue);
    struct need whole = queue_whole(queue);
    demand_finished(&whole);
    return queue;
}

static struct queue *create(struct driver *driver, struct spare_queues *spares)
{
    KEEP_ERRNO;
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    if (queue) {
        memset(queue, 0, sizeof *queue);
        queue->driver = driver;
        queue->spares = spares;
    }
    return queue;
}

struct queue *queue_add(cl_command_queue handle, struct driver *driver, struct spare_queues *spares,
                        cl_context context, bool out_of_order)
{
    ASSERT_LOCKED();
    KEEP_ERRNO;
    struct queue *queue = reuse(spares);
    if (queue || (queue = create(driver, spares))) {
        queue->key = handle;
        HASH_ADD_PTR(live, key, queue);
    }
    if (!queue || !HASH_ADDED(queue)) {
        if (queue)
            queue_recycle(queue);
        out_of_memory = true;
        return NULL;
    }
    queue->id = ++last_id;
    queue->references = 1;
    queue->context = context;
    queue->out_of_order = out_of_order;
    queue->never_plain = false;
    memset(&queue->guess, 0, sizeof queue->guess);
    queue->handle = handle;
    return queue;
}

struct queue *queue_lookup(cl_command_queue handle)
{
    ASSERT_LOCKED();
    struct queue *queue;
    HASH_FIND_PTR(live, &handle, queue);
    return queue;
}

struct queue *queue_next(const struct queue *queue)
{
    ASSERT_LOCKED();
    return queue ? queue->hh.next : live;
}

void queue_retain(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->references++;
}

void queue_set_order(struct queue *queue, bool out_of_order)
{
    ASSERT_LOCKED();
    if (queue->out_of_order)
        count_unordered(queue);
    queue->out_of_order = out_of_order;
}

bool queue_release(struct queue *queue)
{
    ASSERT_LOCKED();
    if (--queue->references)
        return false;
    queue_retire(queue);
    return true;
}

void queue_retire(struct queue *queue)
{
    ASSERT_LOCKED();
    HASH_DEL(live, queue);
    queue->handle = NULL;
    queue->never_plain = true; /* so that a NULL handle does not pass for a plain command's */
    demand_retire(queue);
    queue_recycle(queue);
}

void queue_recycle(struct queue *queue)
{
    ASSERT_LOCKED();
    if (queue->handle || queue->spare || queue->gate.edge || queue->demand.submissions ||
        queue->release.handle)
        return;
    queue->spare = true;
    queue->spare_next = NULL;
    struct spare_queues *spares = queue->spares;
    *(spares->count++ ? &spares->last->spare_next : &spares->first) = queue;
    spares->last = queue;
}
