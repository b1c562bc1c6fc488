#include "flush/flush.h"

#include "drivers/turns.h"
#include "flush/counts.h"
#include "flush/courier.h"
#include "flush/late.h"
#include "flush/release.h"
#include "flush/timer.h"
#include "log/log.h"
#include "model/edges.h"
#include "model/event.h"
#include "model/gate.h"
#include "model/thread.h"

#define AWAIT_MS 1000    /* a flush takes longer only if it waits, perhaps for us */
#define HAND_OVER_MS 100 /* time for a courier to make a flush that does not wait */
#define RETRIES_AT_ONCE 3
#define RETRIES_BY_TIMER 100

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
    ASSERT_LOCKED();
    const struct operations *operations = &queue->driver->operations;
    if (!demand_is_unmet(queue) || is_behind_wait(queue) || thread_detours & DETOUR_CLOSED)
        return FLUSH_NOT_YET;
    enum flush_plan plan = operations->plan_flush(queue);
    if (!queue->demand.inserting)
        return plan;

    /* A flush in progress does not cover newer commands. A late one may be waiting for its gate. */
    bool may_overlap = plan == FLUSH_LATE || (plan == FLUSH_HERE && operations->flushes_overlap &&
                                              !thread_in_callback(thread_self));
    return may_overlap && queue->demand.demanded > queue->demand.inserted ? plan : FLUSH_NOT_YET;
}

static void retry_later(struct queue *queue)
{
    if (++queue->flushing.failures < RETRIES_AT_ONCE)
        return;
    demand_give_up(queue);
    if (queue->flushing.failures < RETRIES_BY_TIMER)
        timer_activate(queue);
    else
        demand_hide_from_timer(queue);
}

static const char *cause_of(const struct queue *queue)
{
    if (!thread_self->is_ours)
        return PEEK(thread_self->call)->name;
    return queue->guess.demanded == queue->demand.demanded ? "the timer" : "another thread";
}

cl_command_queue flush_begin_and_unlock(struct submission *submission, struct queue *queue)
{
    cl_command_queue handle = PEEK(queue->handle);
    submission_begin(submission, queue);
    submission_insert(submission);
    unlock();
    return handle;
}

void flush_end_relocking(struct submission *submission, bool flushed)
{
    submission_end(submission, flushed);
    lock_notify(&flush_ended);
    release_if_due_relocking(submission->queue);
}

void flush_relocking(struct queue *queue)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    struct thread *self = thread_self;
    enum flush_reason reason = demand_is_unmet(queue) ? queue->demand.reason : FOR_PRECAUTION;
    const char *cause = cause_of(queue);
    unsigned id = queue->id;
    queue->flushing.postponed = false;
    if (queue->driver->operations.guesses == GUESS_ALWAYS)
        queue->flushing.last_ms = now_ms();
    self->flushing = queue;
    struct submission submission;
    cl_command_queue handle = flush_begin_and_unlock(&submission, queue);

    flush_count(reason, id);
    log_trace("inserted clFlush(queue %u) for %s", id, cause);
    cl_int error = queue->driver->operations.flush(handle, &submission);
    if (error != CL_SUCCESS)
        log_warn_once("an inserted clFlush(queue %u) failed with error %d", id, error);

    lock();
    self->flushing = NULL;
    if (error == CL_SUCCESS)
        queue->flushing.failures = 0;
    else
        retry_later(queue);
    flush_end_relocking(&submission, error == CL_SUCCESS);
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
    if (plan == FLUSH_LEAVE_DUE) {
        if (turns_have_begun() && !timer_has_failed() && thread_self != &thread_nobody)
            timer_wake(); /* which tries again, in case no thread of the program's does */
        return;
    }
    demand_leave_due(queue);
    queue->flushing.postponed = false;
    if (plan == FLUSH_NEEDLESS)
        demand_waive(queue);
    else if (plan == FLUSH_ELSEWHERE)
        courier_send(queue, false);
    else if (plan == FLUSH_LATE)
        late_add(queue);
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
        queue->never_plain = true;
        demand_queue(queue, queue->count.enqueued);
    }
}

/* The program's calls keep their order with our flushes, unless one of those waits. With no thread
 * to be had, this one takes the risk, as it would with no cure at all. */
static void await_couriers_relocking(void)
{
    courier_await_relocking(thread_in_callback(thread_self) ? 0 : HAND_OVER_MS, AWAIT_SENT_SO_FAR);
    for (struct queue *queue; (queue = courier_take_back());) {
        enum flush_plan plan = flush_plan(queue);
        if (plan == FLUSH_HERE || plan == FLUSH_ELSEWHERE)
            flush_relocking(queue);
    }
}

/* Other threads, or a chain of callbacks, may go on demanding a queue while we flush it. One call
 * makes that flush once, and leaves the next to a courier, where the driver lets one come. */
static enum flush_plan plan_in_round(const struct queue *queue, uint64_t round)
{
    enum flush_plan plan = flush_plan(queue);
    const struct operations *operations = &queue->driver->operations;
    if (plan != FLUSH_HERE || queue->flushing.round != round || queue->flushing.failures ||
        operations->flushes_overlap)
        return plan;
    if (!operations->takes_turns)
        return FLUSH_ELSEWHERE;
    return turns_have_begun() && !thread_self->wait.waiting ? FLUSH_LEAVE_DUE : plan;
}

static void flush_due_relocking(void)
{
    static uint64_t rounds;
    uint64_t round = ++rounds;
    notice_out_of_memory();
    while (demand_due) {
        bool handed_over = false;
        for (struct queue *queue = demand_due, *next; queue; queue = next) {
            enum flush_plan plan = plan_in_round(queue, round);
            if (plan == FLUSH_ELSEWHERE && yields_to_input(queue)) {
                next = demand_due;
                continue;
            }
            next = queue->demand.due_next;
            dispatch(queue, plan);
            handed_over |= plan == FLUSH_ELSEWHERE;
            if (plan == FLUSH_HERE) {
                queue->flushing.round = round;
                flush_relocking(queue);
                next = demand_due;
            }
        }
        if (!handed_over)
            break;
        await_couriers_relocking();
    }
}

void flush_due_and_unlock(void)
{
    flush_due_relocking();
    unlock();
}

/* A courier that takes turns is waiting for the caller's call to end. */
void flush_await_relocking(struct queue *queue)
{
    if (!queue->demand.inserting || (turns_have_begun() && queue->driver->operations.takes_turns))
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (queue->demand.inserting > thread_flushes(queue) &&
           wait_relocking(&flush_ended, deadline))
        ;
}

/* This does not wait for a thread that is blocked in the queue: if that one holds the driver's
 * lock, the enqueue that comes next would stop at it too. */
static void flush_ungated_relocking(struct queue *queue)
{
    bool in_callback = thread_in_callback(thread_self);
    if (queue->count.enqueued > queue->demand.flushed) {
        demand_inputs(queue);
        flush_due_relocking();
    }
    if (queue->handle && queue->count.enqueued > queue->demand.flushed) {
        enum flush_plan plan = queue->driver->operations.plan_flush(queue);
        if (plan == FLUSH_HERE) {
            flush_relocking(queue);
        } else if (plan == FLUSH_ELSEWHERE && !in_callback) {
            demand_queue(queue, queue->count.enqueued);
            flush_due_relocking();
        }
    }
    /* A flush that is on its way must not meet the gated command, which it might wait for. */
    if (!queue->gate.sent && !in_callback)
        flush_await_relocking(queue);
}

void flush_before_gate_relocking(struct queue *queue)
{
    const struct operations *operations = &queue->driver->operations;
    cl_command_queue handle = queue->handle;
    if (operations->guesses != GUESS_NEVER && !operations->before_gate)
        flush_ungated_relocking(queue);
    gate_send(queue);
    if (operations->before_gate && handle) {
        unlock();
        operations->before_gate(queue, handle);
        lock();
    }
}

void flush_blindly(struct library *library, cl_command_queue handle)
{
    KEEP_ERRNO;
    const struct driver *driver = driver_of_queue(library, handle);
    if (driver && driver->operations.may_flush_blindly()) {
        flush_count(FOR_PRECAUTION, 0);
        driver->api->clFlush(handle);
    }
}

void flush_everything_again(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        demand_unflush(queue, 0);
}
