#include "flush/pause.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "drivers/turns.h"
#include "flush/counts.h"
#include "flush/courier.h"
#include "flush/flush.h"
#include "flush/late.h"
#include "flush/release.h"
#include "flush/timer.h"
#include "model/event.h"

#define PAUSE_MS 1000
#define FORK_AWAIT_MS 5000
#define EXIT_AWAIT_MS 1000
#define SETTLE_MS 5000

/* Work that we submitted longer ago than this has ended, or is a backlog that exit cannot wait for.
 */
#define RECENT_MS 10000

void flush_before_fork(void)
{
    timer_fork_pause_ms = NEVER;
    if (lock_or_give_up()) {
        courier_await_relocking(FORK_AWAIT_MS, AWAIT_ALL_BUT_SLOW);
        unlock();
        workers_pause_for_fork();
    }
    timer_fork_pause_ms = now_ms() + PAUSE_MS;
}

void flush_after_fork_in_parent(void)
{
    workers_resume();
    timer_fork_pause_ms = 0;
}

static bool always(UNUSED const struct queue *queue)
{
    return true;
}

void flush_after_fork_in_child(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        queue->driver_state = NULL; /* its markers are the parent's */
        queue->flushing.last_ms = 0;
    }
    flush_counts_after_fork();
    courier_after_fork();
    late_drop(always);
    releases_forget(); /* they are the parent's */
    turns_after_fork();
    timer_fork_pause_ms = 0;
    worker_after_fork(&timer_worker);
}

/* What the exiting thread left unflushed is abandoned, as is that of a thread which has ended: the
 * memory that it uses may be gone. */
static bool is_abandoned(const struct queue *queue)
{
    pid_t thread = queue->guess.activated_by;
    return thread == (pid_t)syscall(SYS_gettid) || !thread_is_alive(thread);
}

static void abandon_work(void)
{
    struct queue *queue;
    DL_FOREACH2 (demand_active, queue, demand.active_next)
        if (is_abandoned(queue) && !queue_has_callbacks(queue)) /* an exit handler may await one */
            demand_hide_from_timer(queue);
    late_drop(is_abandoned);
}

static struct queue *next_running_by_us(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        if (queue->flushing.last_ms && now_ms() - queue->flushing.last_ms < RECENT_MS &&
            queue_runs_by_us(queue) && queue->demand.inserted > queue->demand.waited)
            return queue;
    return NULL;
}

/* Exit may come from a callback, or from a signal handler that has interrupted the driver. */
static bool is_outside_driver(void)
{
    const struct thread *self = thread_self;
    return self == &thread_nobody || !(PEEK(self->call) || thread_in_callback(self));
}

/* A marker needs a flush, which must not run an abandoned command or meet a gate. */
static bool may_place_marker(const struct queue *queue)
{
    return queue->count.enqueued <= queue->demand.flushed && !queue->gate.edge &&
           !queue->demand.submissions && is_outside_driver() &&
           queue->driver->operations.plan_flush(queue) == FLUSH_HERE;
}

static void drain_relocking(struct queue *queue, uint64_t deadline_ms)
{
    struct submission submission;
    driver_drains(queue->driver, flush_begin_and_unlock(&submission, queue), deadline_ms);
    lock();
    flush_end_relocking(&submission, false);
}

/* Rusticl crashes if exit tears its compiler down while it works, and without us it would not be
 * working. Where no marker can tell, the work is given its second from the flush. */
static void await_work_relocking(struct queue *queue, uint64_t deadline_ms)
{
    static struct condition never;
    uint64_t until_ms = queue->flushing.last_ms + EXIT_AWAIT_MS;
    queue->flushing.last_ms = 0;
    while (queue_runs_by_us(queue) && queue->handle && !may_place_marker(queue)) {
        if (now_ms() >= until_ms || now_ms() >= deadline_ms)
            return;
        wait_relocking(&never, now_ms() + 1);
    }
    if (queue_runs_by_us(queue) && queue->handle)
        drain_relocking(queue, deadline_ms);
}

void flush_settle_before_exit(struct queue *queue)
{
    static uint64_t deadline_ms;
    lock();
    if (!deadline_ms)
        deadline_ms = now_ms() + SETTLE_MS;
    if (queue->handle && queue->driver->operations.compiles_unasked && !queue->gate.edge &&
        !user_events_failed && is_outside_driver() && !(thread_detours & DETOUR_CLOSED))
        drain_relocking(queue, deadline_ms);
    unlock();
}

void flush_before_exit(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    static atomic_bool done;
    if (atomic_exchange(&done, true) || thread_detours & DETOUR_OFF)
        return;
    timer_exit_pause_ms = NEVER;
    if (!lock_or_give_up())
        return;
    uint64_t deadline = now_ms() + EXIT_AWAIT_MS;
    abandon_work();
    if (is_outside_driver())
        releases_pass_on_relocking(NULL);
    releases_forget();
    courier_await_relocking(EXIT_AWAIT_MS, AWAIT_ALL);

    /* A callback that calls exit holds the driver's work up for good. */
    for (struct queue *queue; !thread_in_callback(thread_self) &&
                              !(thread_detours & DETOUR_CLOSED) && now_ms() < deadline &&
                              (queue = next_running_by_us());)
        await_work_relocking(queue, deadline);
    unlock();
    timer_exit_pause_ms = now_ms() + PAUSE_MS;
}

void flush_stop(void)
{
    thread_detours |= DETOUR_CLOSED;
    if (!(thread_detours & DETOUR_OFF) && lock_or_give_up()) {
        courier_await_relocking(EXIT_AWAIT_MS, AWAIT_ALL_BUT_SLOW);
        unlock();
    }
}
