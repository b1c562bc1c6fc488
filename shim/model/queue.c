#include "model/queue.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/count.h"
#include "model/demand.h"
#include "model/edges.h"
#include "model/gate.h"

/* Dead records rest a while before reuse, so that reports can still name their commands. */
#define RESTING 16

struct queue queue_none = {.fast_handle = &queue_none};

static struct queue *live;
static struct queue *spare, **spare_end = &spare;
static unsigned spare_count, last_id;

/* A record keeps its driver, which the events of its earlier queues may still ask for. */
static struct queue *reuse(const struct driver *driver)
{
    if (spare_count <= RESTING)
        return NULL;
    struct queue *queue = spare;
    spare = queue->spare_next;
    spare_count--;
    queue->spare = false;
    if (queue->driver != driver) {
        queue_recycle(queue);
        return NULL;
    }
    edges_clear(queue);
    gate_forget_failure(queue);
    struct need whole = queue_whole(queue);
    demand_finished(&whole);
    return queue;
}

static struct queue *create(struct driver *driver, const union api *api)
{
    KEEP_ERRNO;
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    if (queue) {
        memset(queue, 0, sizeof *queue);
        queue->fast_handle = queue;
        queue->driver = driver;
        queue->api = api;
    }
    return queue;
}

struct queue *queue_add(cl_command_queue handle, struct driver *driver, const union api *api,
                        cl_context context, bool out_of_order)
{
    KEEP_ERRNO;
    struct queue *queue = reuse(driver);
    if (queue || (queue = create(driver, api))) {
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
    launches_init(&queue->launches);
    queue->handle = handle;
    queue->fast_handle = handle;
    return queue;
}

struct queue *queue_lookup(cl_command_queue handle)
{
    struct queue *queue;
    HASH_FIND_PTR(live, &handle, queue);
    return queue;
}

struct queue *queue_next(const struct queue *queue)
{
    return queue ? queue->hh.next : live;
}

void queue_retain(struct queue *queue)
{
    queue->references++;
}

void queue_set_order(struct queue *queue, bool out_of_order)
{
    if (queue->out_of_order)
        count_unordered(queue);
    queue->out_of_order = out_of_order;
}

void queue_leave_fast_path(struct queue *queue)
{
    queue->fast_handle = queue;
}

bool queue_release(struct queue *queue)
{
    if (--queue->references)
        return false;
    queue_retire(queue);
    return true;
}

void queue_retire(struct queue *queue)
{
    HASH_DEL(live, queue);
    queue->handle = NULL;
    queue_leave_fast_path(queue);
    demand_retire(queue);
    queue_recycle(queue);
}

void queue_recycle(struct queue *queue)
{
    if (queue->handle || queue->spare || queue->gate.edge || queue->demand.submissions)
        return;
    queue->spare = true;
    queue->spare_next = NULL;
    *spare_end = queue;
    spare_end = &queue->spare_next;
    spare_count++;
}
