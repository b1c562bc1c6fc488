/* The timer looks at the active queues, so an enqueue never has to read a clock. It makes no flush
 * itself, so no driver can stop it. */
#include "flush/timer.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/worker.h"
#include "flush/courier.h"
#include "flush/flush.h"
#include "model/thread.h"

/* A late flush can hang a program that was only slow. So it waits longer when no thread is seen to
 * wait for anything. */
#define LATE_MS 300
#define LATE_UNSEEN_MS 3000
#define LATE_NAP_MS 50

#define PAUSE_MS 1000
#define AWAIT_MS 5000

static unsigned tick(struct worker *worker);
static struct worker timer = {.name = "clautoflush",
                              .loss = "work is flushed only when the program asks for it",
                              .tick = tick};

static struct queue *late;
static _Atomic uint64_t fork_pause_ms, exit_pause_ms; /* until when */

static uint64_t sooner(uint64_t nap, uint64_t other)
{
    return other && (!nap || other < nap) ? other : nap;
}

/* Returns the milliseconds until the queue should be looked at again, or 0 for never. */
static uint64_t visit_active(struct queue *queue, uint64_t now)
{
    struct timing *timing = &queue->timing;
    if (!queue->demand.active || !queue->driver->operations.has_timer || !options.delay_ms)
        return 0;
    if (timing->seen && now < timing->seen_ms + options.delay_ms)
        return timing->seen_ms + options.delay_ms - now;

    if (timing->seen > queue->demand.demanded) {
        demand_queue(queue, timing->seen);
        timing->demanded = queue->demand.demanded;
    }
    if (timing->seen == queue->count.enqueued)
        demand_deactivate(queue);
    timing->seen = queue->count.enqueued;
    timing->seen_ms = now;
    return queue->demand.active ? options.delay_ms : 0;
}

static void leave_late(struct queue *queue)
{
    DL_DELETE2(late, queue, timing.late_prev, timing.late_next);
    queue->timing.late_prev = NULL;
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

static void visit_late(struct queue *queue, uint64_t now, bool waits)
{
    struct timing *timing = &queue->timing;
    if (timing->late_state != state_of(queue)) {
        timing->late_state = state_of(queue);
        timing->late_ms = now;
    }
    if (flush_plan(queue) != FLUSH_LATE) {
        leave_late(queue);
        demand_review(queue);
    } else if (now - timing->late_ms >= (waits ? LATE_MS : LATE_UNSEEN_MS)) {
        leave_late(queue);
        courier_send(queue, true);
    }
}

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t now = now_ms(), nap = 0;
    if (now < fork_pause_ms || now < exit_pause_ms)
        return options.delay_ms && options.delay_ms < LATE_NAP_MS ? options.delay_ms : LATE_NAP_MS;
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (demand_active, queue, next, demand.active_next)
        nap = sooner(nap, visit_active(queue, now));
    bool waits = late && any_thread_waits();
    DL_FOREACH_SAFE2 (late, queue, next, timing.late_next)
        visit_late(queue, now, waits);
    flush_hand_over_due();
    if (late)
        nap = sooner(sooner(nap, LATE_NAP_MS), options.delay_ms);
    return (unsigned)nap;
}

/* As a layer, or on musl, nothing else tells us of exit. The last handler to be registered runs
 * first, so this waits until the driver has had the time to register its own. */
static void register_at_exit(UNUSED struct job *job)
{
    atexit(timer_before_exit);
}

static void wake(void)
{
    static struct job registration;
    if (!registration.run) {
        registration.run = register_at_exit;
        lock_defer(&registration);
    }
    worker_wake(&timer);
}

void timer_activate(struct queue *queue)
{
    if (!queue->demand.active) {
        queue->timing.seen = 0;
        queue->timing.activated_by = thread_self->id;
    }
    demand_activate(queue);
    if (options.delay_ms && queue->driver->operations.has_timer)
        wake();
}

void timer_flush_late(struct queue *queue)
{
    if (!queue->timing.late_prev) {
        DL_APPEND2(late, queue, timing.late_prev, timing.late_next);
        queue->timing.late_state = state_of(queue);
        queue->timing.late_ms = now_ms();
    }
    wake();
}

static bool pause_and_lock(_Atomic uint64_t *pause_ms)
{
    *pause_ms = NEVER;
    bool locked = lock_or_give_up();
    if (locked)
        courier_await(AWAIT_MS);
    return locked;
}

void timer_before_fork(void)
{
    if (pause_and_lock(&fork_pause_ms)) {
        unlock();
        workers_pause_for_fork();
    }
    fork_pause_ms = now_ms() + PAUSE_MS;
}

void timer_after_fork_in_parent(void)
{
    workers_resume();
    fork_pause_ms = 0;
}

/* What the exiting thread left behind is abandoned, as is that of a thread which has ended. */
static bool is_abandoned(const struct queue *queue, pid_t exiting)
{
    return queue->timing.activated_by == exiting || !thread_is_alive(queue->timing.activated_by);
}

static void abandon_work(void)
{
    pid_t self = (pid_t)syscall(SYS_gettid);
    struct queue *queue, *next;
    DL_FOREACH2 (demand_active, queue, demand.active_next)
        if (is_abandoned(queue, self))
            demand_rest(queue);
    DL_FOREACH_SAFE2 (late, queue, next, timing.late_next) {
        if (is_abandoned(queue, self)) {
            leave_late(queue);
            demand_give_up(queue); /* so that a thread which still polls demands it anew */
        }
    }
}

void timer_before_exit(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    static atomic_bool done;
    if (atomic_exchange(&done, true) || thread_detours & DETOUR_OFF ||
        !pause_and_lock(&exit_pause_ms))
        return;
    abandon_work();
    unlock();
    for (const struct driver *driver = NULL; (driver = driver_next(driver));)
        if (driver->operations.at_exit)
            driver->operations.at_exit(driver);
    exit_pause_ms = now_ms() + PAUSE_MS;
}

void timer_after_fork(void)
{
    fork_pause_ms = 0;
    while (late)
        leave_late(late);
    worker_after_fork(&timer);
}
