#include "flush/courier.h"

#include "base/worker.h"
#include "flush/flush.h"
#include "flush/timer.h"
#include "model/thread.h"

#define COURIERS 64

static struct courier {
    struct worker worker;
    bool busy;
} couriers[COURIERS];

static struct queue *sent;
static unsigned prompt_flushes; /* in progress, and not late */
static struct condition delivered;

static struct queue *take(void)
{
    struct queue *queue = sent;
    if (queue) {
        DL_DELETE2(sent, queue, delivery.prev, delivery.next);
        queue->delivery.prev = NULL;
    }
    return queue;
}

static unsigned tick(struct worker *worker);

/* One free courier is enough: it calls another before it begins a flush. */
static void call_courier(void)
{
    struct courier *courier = couriers;
    while (courier < couriers + COURIERS && courier->busy)
        courier++;
    if (courier == couriers + COURIERS)
        return;
    if (!courier->worker.tick)
        courier->worker =
            (struct worker){.name = "clautoflush",
                            .loss = "work is flushed only when the program asks for it",
                            .tick = tick};
    worker_hurry(&courier->worker);
}

/* The queue may have changed since it was sent, so its plan is made again. */
static void unlock_and_deliver(struct queue *queue)
{
    enum flush_plan plan = flush_plan(queue);
    bool late = plan == FLUSH_LATE;
    if (plan != FLUSH_HERE && plan != FLUSH_ELSEWHERE && !(late && queue->delivery.late)) {
        demand_review(queue);
        return;
    }
    if (sent)
        call_courier();
    thread_note_call(thread_self, &api_rows[API_clFlush], NULL, queue->handle);
    prompt_flushes += !late;
    unlock_and_flush(queue);
    prompt_flushes -= !late;
    thread_note_return(thread_self);
}

static unsigned tick(struct worker *worker)
{
    struct courier *courier = (struct courier *)worker;
    struct thread fallback;
    thread_push(&fallback)->is_ours = true;
    courier->busy = true;
    for (struct queue *queue; (queue = take());) {
        unlock_and_deliver(queue);
        flush_hand_over_due();
    }
    courier->busy = false;
    thread_pop();
    lock_notify(&delivered);
    return 0;
}

void courier_send(struct queue *queue, bool late)
{
    queue->delivery.late = late;
    if (!queue->delivery.prev)
        DL_APPEND2(sent, queue, delivery.prev, delivery.next);
    call_courier();
}

static bool any_alive(void)
{
    for (const struct courier *courier = couriers; courier < couriers + COURIERS; courier++)
        if (courier->worker.alive)
            return true;
    return false;
}

void courier_await(uint64_t deadline_ms)
{
    while ((sent || prompt_flushes) && any_alive() && unlock_and_wait(&delivered, deadline_ms))
        ;
}

struct queue *courier_take_back(void)
{
    return sent && !any_alive() ? take() : NULL;
}

void courier_after_fork(void)
{
    while (take())
        ;
    memset(couriers, 0, sizeof couriers);
    prompt_flushes = 0;
}
