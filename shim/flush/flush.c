/* Every flush that the library inserts is made here. */
#include "flush/flush.h"

#include "base/log.h"
#include "flush/courier.h"
#include "flush/timer.h"
#include "model/edges.h"
#include "model/event.h"
#include "model/gate.h"
#include "model/thread.h"

#define AWAIT_MS 1000    /* a flush takes longer only if it waits, perhaps for us */
#define HAND_OVER_MS 100 /* time for a courier to make a flush that does not wait */
#define RETRIES_AT_ONCE 3
#define RETRIES_BY_TIMER 100

_Atomic uint64_t flush_count;
static struct condition flush_ended;

/* A blocked thread may hold the driver's lock on the queue, and on an in-order queue nothing can
 * pass the commands that it waits for anyway. Only a user event can make it wait for a later one.
 */
static bool is_behind_wait(const struct queue *queue)
{
    const struct demand *demand = &queue->demand;
    return demand->blocked && (!queue->out_of_order || !user_events_created ||
                               demand->demanded <= demand->blocked_until);
}

/* Whatever ends a reason for FLUSH_NOT_YET also reviews the queue. */
enum flush_plan flush_plan(const struct queue *queue)
{
    if (!demand_is_unmet(queue) || is_behind_wait(queue))
        return FLUSH_NOT_YET;
    enum flush_plan plan = queue->driver->operations.plan_flush(queue);
    if (!queue->flushing.flushes_in_progress)
        return plan;
    /* One that was made late may be waiting for the gate, and does not cover newer commands. */
    return plan == FLUSH_LATE && queue->demand.demanded > queue->flushing.inserted ? FLUSH_LATE
                                                                                   : FLUSH_NOT_YET;
}

static cl_int pass_on_release_and_unlock(struct queue *queue, cl_command_queue handle)
{
    const struct operations *operations = &queue->driver->operations;
    void *state = queue->driver_state;
    queue->driver_state = NULL;
    unlock();
    if (operations->before_release)
        operations->before_release(state);
    return real.clReleaseCommandQueue(handle);
}

static void retry_later(struct queue *queue)
{
    if (++queue->flushing.failures < RETRIES_AT_ONCE)
        return;
    demand_give_up(queue);
    if (queue->flushing.failures < RETRIES_BY_TIMER)
        timer_activate(queue);
}

static const char *cause_of(const struct queue *queue)
{
    const struct api_row *call = PEEK(thread_self->call);
    if (!thread_self->is_ours)
        return call ? call->name : "an enqueue";
    return queue->timing.demanded == queue->demand.demanded ? "the timer" : "another thread";
}

static cl_int call_driver(cl_command_queue handle, struct submission *submission, unsigned id,
                          const char *cause)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    log_trace("inserted clFlush(queue %u) for %s", id, cause);
    cl_int error = submission->queue->driver->operations.flush(handle, submission);
    if (error != CL_SUCCESS)
        log_warn_once("an inserted clFlush(queue %u) failed with error %d", id, error);
    return error;
}

void unlock_and_flush(struct queue *queue)
{
    struct flushing *flushing = &queue->flushing;
    struct thread *self = thread_self;
    cl_command_queue handle = PEEK(queue->handle);
    struct submission submission;
    submission_begin(&submission, queue);
    POKE(flushing->inserted, submission.pos);
    flushing->flushes_in_progress++;
    flushing->postponed = false;
    self->flushing = queue;
    POKE(flush_count, PEEK(flush_count) + 1);
    unsigned id = queue->id;
    const char *cause = cause_of(queue);
    unlock();

    cl_int error = call_driver(handle, &submission, id, cause);

    lock();
    self->flushing = NULL;
    flushing->flushes_in_progress--;
    if (error == CL_SUCCESS)
        flushing->failures = 0;
    else
        retry_later(queue);
    lock_notify(&flush_ended);
    if (flushing->release_owed && !flushing->flushes_in_progress) {
        flushing->release_owed = NULL;
        pass_on_release_and_unlock(queue, handle);
        lock();
    }
    submission_end(&submission, error == CL_SUCCESS);
}

/* A flush that waits for its commands would wait for ever for an unflushed input. So that goes
 * first if it can, which it cannot in a cycle. */
static bool yields_to_input(struct queue *queue)
{
    struct queue *input = queue->flushing.postponed ? NULL : edges_unflushed_input(queue);
    if (!input || !input->demand.due_prev || input->flushing.postponed)
        return false;
    queue->flushing.postponed = true;
    demand_hasten(input);
    return true;
}

/* Takes the queue off the due list, if the plan allows, and does all but flush it. */
static void dispatch(struct queue *queue, enum flush_plan plan)
{
    if (plan == FLUSH_NOT_BY_YOU)
        return;
    demand_undue(queue);
    queue->flushing.postponed = false;
    if (plan == FLUSH_NEEDLESS)
        demand_waive(queue);
    else if (plan == FLUSH_ELSEWHERE)
        courier_send(queue, false);
    else if (plan == FLUSH_LATE)
        timer_flush_late(queue);
}

void flush_hand_over_due(void)
{
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (demand_due, queue, next, demand.due_next) {
        enum flush_plan plan = flush_plan(queue);
        dispatch(queue, plan == FLUSH_HERE ? FLUSH_ELSEWHERE : plan);
    }
}

static void say_out_of_memory(UNUSED struct job *job)
{
    log_plain_warning(options.inserts ? "out of memory: flushing after every enqueue from now on"
                                      : "out of memory: reports may be incomplete");
}

/* With holes in the records, only flushing after every enqueue is sure to be enough. */
static void notice_out_of_memory(void)
{
    static struct job warning;
    if (!out_of_memory || warning.run)
        return;
    warning.run = say_out_of_memory;
    lock_defer(&warning);
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        queue_leave_fast_path(queue);
        demand_queue(queue, queue->count.enqueued);
    }
}

/* The program's calls keep their order with our flushes, unless one of those waits. With no thread
 * to be had, this one takes the risk, as it would with no cure at all. */
static void unlock_and_await_couriers(void)
{
    courier_await(thread_self->in_callback ? 0 : HAND_OVER_MS);
    for (struct queue *queue; (queue = courier_take_back());) {
        enum flush_plan plan = flush_plan(queue);
        if (plan == FLUSH_HERE || plan == FLUSH_ELSEWHERE)
            unlock_and_flush(queue);
    }
}

static void unlock_and_flush_due(void)
{
    notice_out_of_memory();
    while (demand_due) {
        bool handed_over = false;
        for (struct queue *queue = demand_due, *next; queue; queue = next) {
            enum flush_plan plan = flush_plan(queue);
            if (plan == FLUSH_ELSEWHERE && yields_to_input(queue)) {
                next = demand_due;
                continue;
            }
            next = queue->demand.due_next;
            dispatch(queue, plan);
            handed_over |= plan == FLUSH_ELSEWHERE;
            if (plan == FLUSH_HERE) {
                unlock_and_flush(queue);
                next = demand_due;
            }
        }
        if (!handed_over)
            break;
        unlock_and_await_couriers();
    }
}

void flush_due_and_unlock(void)
{
    unlock_and_flush_due();
    unlock();
}

static bool is_flushed_by_others(const struct queue *queue)
{
    unsigned own = 0;
    for (const struct thread *thread = thread_self; thread; thread = thread->outer)
        own += thread->flushing == queue;
    return queue->flushing.flushes_in_progress > own;
}

static void unlock_and_await(struct queue *queue)
{
    if (!is_flushed_by_others(queue))
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (is_flushed_by_others(queue) && unlock_and_wait(&flush_ended, deadline))
        ;
}

void flush_await(struct queue *queue)
{
    lock();
    unlock_and_await(queue);
    unlock();
}

/* This does not wait for a thread that is blocked in the queue: if that one holds the driver's
 * lock, the enqueue that comes next would stop at it too. */
static void unlock_and_flush_before_gate(struct queue *queue)
{
    if (queue->count.enqueued > queue->demand.flushed) {
        demand_inputs(queue);
        unlock_and_flush_due();
    }
    if (queue->handle && queue->count.enqueued > queue->demand.flushed) {
        enum flush_plan plan = queue->driver->operations.plan_flush(queue);
        if (plan == FLUSH_HERE) {
            unlock_and_flush(queue);
        } else if (plan == FLUSH_ELSEWHERE && !thread_self->in_callback) {
            demand_queue(queue, queue->count.enqueued);
            unlock_and_flush_due();
        }
    }
    /* A flush that is on its way must not meet the gated command, which it might wait for. */
    if (!queue->gate.sent && !thread_self->in_callback)
        unlock_and_await(queue);
}

void flush_before_gate_and_unlock(struct queue *queue)
{
    const struct operations *operations = &queue->driver->operations;
    cl_command_queue handle = queue->handle;
    if (options.inserts && !operations->before_gate)
        unlock_and_flush_before_gate(queue);
    gate_send(queue);
    unlock();
    if (operations->before_gate && handle)
        operations->before_gate(queue, handle);
}

cl_int flush_release(struct queue *queue, cl_command_queue handle)
{
    lock();
    unlock_and_await(queue);
    if (!queue->flushing.flushes_in_progress)
        return pass_on_release_and_unlock(queue, handle);
    queue->flushing.release_owed = handle;
    unlock();
    return CL_SUCCESS;
}

void flush_blindly(cl_command_queue handle)
{
    KEEP_ERRNO;
    const struct driver *driver = driver_of_queue(handle);
    if (driver && driver->operations.may_flush_blindly()) {
        flush_count++;
        real.clFlush(handle);
    }
}

void flush_everything_again(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        demand_unflush(queue, 0);
}

/* The other threads are gone, and their flushes will never end. */
void flush_after_fork(void)
{
    flush_count = 0;
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        while (is_flushed_by_others(queue))
            queue->flushing.flushes_in_progress--;
        queue->driver_state = NULL; /* its markers are the parent's */
    }
    courier_after_fork();
    timer_after_fork();
}
