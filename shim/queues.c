/* Queue records, by handle. */
#include <stdlib.h>

#include "audit.h"
#include "base/options.h"
#include "graph.h"

/* Dead records rest a while before reuse, so that reports can still name their commands. */
#define RESTING 16

static struct queue none = {.plain = &none};
THREAD_LOCAL struct queue *queue_cache[QUEUE_CACHE] = {&none, &none, &none, &none};

static struct queue *live;
static struct queue *spare, **spare_end = &spare;
static unsigned spare_count, last_id;

static struct queue *new_record(void)
{
    KEEP_ERRNO;
    struct queue *queue = spare;
    if (spare_count > RESTING) {
        spare = queue->spare_next;
        spare_count--;
        graph_clear(queue);
        ledger_clear(queue);
    } else if ((queue = aligned_alloc(_Alignof(struct queue), sizeof *queue))) {
        memset(queue, 0, sizeof *queue);
    }
    return queue;
}

struct queue *queue_add(cl_command_queue handle, struct driver *driver, cl_context context,
                        bool out_of_order)
{
    struct queue *queue = queue_lookup(handle);
    if (queue) /* its last release went past us */
        queue_retire(queue);

    queue = new_record();
    if (queue) {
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
    queue->driver = driver;
    queue->context = context;
    queue->out_of_order = out_of_order;
    queue->failures = 0;
    queue->held_back = false;
    queue->fresh_polls = (struct streak){0};
    bool careful = options.mode != MODE_FIX || options.audits || out_of_memory ||
                   driver->traits & RUNS_IN_FLUSH;
    queue->handle = handle;
    queue->plain = careful ? (void *)queue : handle;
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

/* The cache needs no invalidation: a record says which handle it stands for now. */
struct queue *queue_find(cl_command_queue handle)
{
    if (!handle)
        return NULL;
    unsigned at = 0;
    while (at < QUEUE_CACHE && queue_cache[at]->handle != handle)
        at++;

    struct queue *queue;
    if (at < QUEUE_CACHE) {
        queue = queue_cache[at];
    } else {
        lock();
        queue = queue_lookup(handle);
        unlock();
        if (!queue)
            return NULL;
        at--;
    }
    for (; at > 0; at--)
        queue_cache[at] = queue_cache[at - 1];
    return queue_cache[0] = queue;
}

void queue_retire(struct queue *queue)
{
    HASH_DEL(live, queue);
    queue->handle = NULL;
    queue->plain = queue;
    queue->wanted = queue->flushed = queue->enqueued; /* a release flushes */
    graph_deactivate(queue);
    queue_recycle(queue);
}

void queue_recycle(struct queue *queue)
{
    if (queue->handle || queue->gate || queue->pins)
        return; /* whoever ends that calls again */
    queue->spare_next = NULL;
    *spare_end = queue;
    spare_end = &queue->spare_next;
    spare_count++;
}
