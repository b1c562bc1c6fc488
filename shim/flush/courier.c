#include "flush/courier.h"

#include "drivers/turns.h"
#include "flush/flush.h"
#include "flush/release.h"
#include "model/thread.h"
#include "os/worker.h"

#define COURIERS 64

static struct courier {
    struct worker worker;
    bool busy;
    pid_t thread;
    uint64_t ticket;
    uint64_t flushing_since_ms; /* 0 unless it is in a flush that is not late */
} couriers[COURIERS];

static struct queue *sent; /* oldest first */
static uint64_t tickets;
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
            (struct worker){.name = "clautoflush-run",
                            .loss = "work is flushed only when the program asks for it",
                            .tick = tick};
    courier->worker.runs_program = turns_have_begun();
    worker_hurry(&courier->worker);
}

/* The queue may have changed since it was sent, so its plan is made again. */
static void deliver_relocking(struct courier *courier, struct queue *queue)
{
    enum flush_plan plan = flush_plan(queue);
    bool late = plan == FLUSH_LATE;
    bool flushes = plan == FLUSH_HERE || plan == FLUSH_ELSEWHERE || (late && queue->delivery.late);
    if (!flushes && !queue->release.handle) {
        demand_mark_due(queue);
        return;
    }
    if (sent)
        call_courier();
    thread_note_call(thread_self, &api_rows[API_clFlush], NULL, queue->handle);
    OBSERVE(courier_calls, ());
    courier->ticket = queue->delivery.ticket;
    courier->flushing_since_ms = late ? 0 : now_ms();
    if (late) /* which may be the last that this thread ever does */
        lock_notify(&delivered);
    if (flushes)
        flush_relocking(queue);
    else
        release_if_due_relocking(queue);
    courier->flushing_since_ms = 0;
    thread_note_return(thread_self);
    lock_notify(&delivered);
}

static unsigned tick(struct worker *worker)
{
    struct courier *courier = (struct courier *)worker;
    if (thread_detours & DETOUR_OFF || !thread_push())
        return 0;
    thread_self->is_ours = true;
    courier->thread = thread_self->id;
    courier->busy = true;
    for (struct queue *queue; (queue = take());) {
        deliver_relocking(courier, queue);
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
    if (!queue->delivery.prev) {
        queue->delivery.ticket = ++tickets;
        DL_APPEND2(sent, queue, delivery.prev, delivery.next);
    }
    call_courier();
}

static bool any_alive(void)
{
    for (const struct courier *courier = couriers; courier < couriers + COURIERS; courier++)
        if (courier->worker.alive)
            return true;
    return false;
}

static bool any_pending(uint64_t ticket, uint64_t begun_after_ms)
{
    for (const struct courier *courier = couriers; courier < couriers + COURIERS; courier++)
        if (courier->flushing_since_ms > begun_after_ms && courier->ticket <= ticket &&
            courier->thread != thread_self->id)
            return true;
    return sent && sent->delivery.ticket <= ticket && any_alive();
}

void courier_await_relocking(unsigned patience_ms, enum awaited awaited)
{
    uint64_t start = now_ms(), ticket = awaited == AWAIT_SENT_SO_FAR ? tickets : NEVER;
    while (any_pending(ticket, awaited == AWAIT_ALL ? 0 : start - patience_ms) &&
           wait_relocking(&delivered, start + patience_ms))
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
}
