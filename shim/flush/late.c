#include "flush/late.h"

#include "flush/courier.h"
#include "flush/flush.h"
#include "flush/timer.h"

/* A late flush can hang a program that was only slow. So it waits longer when no thread is seen to
 * wait for anything. */
#define LATE_MS 300
#define LATE_UNSEEN_MS 3000
#define LOOK_MS 50

static struct queue *late;

static void leave(struct queue *queue)
{
    DL_DELETE2(late, queue, lateness.prev, lateness.next);
    queue->lateness.prev = NULL;
}

/* Both parts only rise, so the sum changes whenever the program moves the queue on. */
static uint64_t state_of(const struct queue *queue)
{
    return queue->count.enqueued + queue->gate.generation;
}

static bool any_thread_waits(void)
{
    static uint64_t queries_seen;
    uint64_t queries = 0;
    bool waits = false;
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        waits |= thread->wait.waiting;
        queries += thread->queries;
    }
    waits |= queries > queries_seen;
    queries_seen = queries;
    return waits;
}

void late_add(struct queue *queue)
{
    if (!queue->lateness.prev) {
        DL_APPEND2(late, queue, lateness.prev, lateness.next);
        queue->lateness.state = state_of(queue);
        queue->lateness.since_ms = now_ms();
    }
    timer_wake();
}

static void visit(struct queue *queue, uint64_t now, bool waits)
{
    struct lateness *lateness = &queue->lateness;
    if (lateness->state != state_of(queue)) {
        lateness->state = state_of(queue);
        lateness->since_ms = now;
    }
    if (flush_plan(queue) != FLUSH_LATE) {
        leave(queue);
        demand_mark_due(queue);
    } else if (now - lateness->since_ms >= (waits ? LATE_MS : LATE_UNSEEN_MS)) {
        leave(queue);
        courier_send(queue, true);
    }
}

uint64_t late_visit(uint64_t now)
{
    bool waits = late && any_thread_waits();
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (late, queue, next, lateness.next)
        visit(queue, now, waits);
    return late ? LOOK_MS : 0;
}

void late_drop(bool (*is_dropped)(const struct queue *queue))
{
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (late, queue, next, lateness.next) {
        if (is_dropped(queue)) {
            leave(queue);
            demand_give_up(queue);
        }
    }
}
