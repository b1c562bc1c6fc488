/* The timer looks at the active queues, so an enqueue never has to read a clock. */
#include "timer.h"

#include "base/options.h"
#include "flush.h"

/* Returns the milliseconds until the queue should be looked at again, or 0 for never. */
static uint64_t visit(struct queue *queue, uint64_t now)
{
    if (queue->driver->traits & NO_TIMER)
        return 0;
    if (queue->timer_pos && now < queue->timer_ms + options.delay_ms)
        return queue->timer_ms + options.delay_ms - now;

    graph_want(queue, queue->timer_pos);
    if (queue->timer_pos == queue->enqueued)
        graph_deactivate(queue);
    queue->timer_pos = queue->enqueued;
    queue->timer_ms = now;
    return queue->active ? options.delay_ms : 0;
}

static unsigned tick(void)
{
    uint64_t now = now_ms(), nap = 0, flushes = flush_count;
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (graph_active, queue, next, active_next) {
        uint64_t wait = visit(queue, now);
        if (wait && (!nap || wait < nap))
            nap = wait;
    }
    flush_due("the timer");

    /* A flush unlocks, and a queue that became active meanwhile did not need to wake us. */
    return !nap && flush_count != flushes ? options.delay_ms : (unsigned)nap;
}

struct worker timer_worker = {.name = "clautoflush",
                              .loss = "work is flushed only when the program asks for it",
                              .tick = tick};

void timer_wake(void)
{
    if (options.delay_ms)
        worker_wake(&timer_worker);
}
