/* The calls that block. */
#include "calls/wait.h"

#include "calls/calls.h"
#include "findings/audit.h"
#include "flush/flush.h"
#include "model/edges.h"
#include "model/gate.h"

/* Any other error means that the driver did nothing. */
static bool was_refused(cl_int error)
{
    return error != CL_SUCCESS && error != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static void leave_and_unlock(struct thread *self, struct claim *claim, cl_int error)
{
    thread_wait_end(self);
    if (options.audits)
        unlock_and_judge_wait(claim, was_refused(error));
    flush_and_unlock();
}

void queue_wait_begin_and_unlock(struct queue_wait *wait, struct queue *queue,
                                 const struct command *call)
{
    submission_begin(&wait->submission, queue);
    wait->whole = queue_whole(queue);
    wait->whole.pos = wait->submission.pos;
    struct need need = wait->whole;
    need.pos += wait->adds_command;
    thread_wait_begin(wait->self, call->site);
    thread_wait_for(wait->self, &need);
    if (options.audits)
        wait->claim = audit_queue_wait(queue, call, wait->adds_command, wait->inputs);
    if (need_is_gated(&need))
        demand_context(queue->context);
    bool meets_flush = wait->holds_queue && queue->flushing.flushes_in_progress;
    if (wait->holds_queue)
        submission_block(&wait->submission);
    flush_and_unlock();
    if (meets_flush)
        flush_await(queue);
}

void queue_wait_end_and_unlock(struct queue_wait *wait, cl_int error, position pos)
{
    struct submission *submission = &wait->submission;
    struct queue *queue = submission->queue;
    bool succeeded = error == CL_SUCCESS;

    /* A higher position means that other threads enqueued meanwhile, perhaps after the flush. */
    if (pos == submission->pos + 1)
        submission->pos = wait->whole.pos = pos;
    bool covers_queue = !wait->adds_command || !PEEK(queue->out_of_order);
    if (covers_queue)
        submission->open_pos = submission->pos;
    if (succeeded)
        wait->self->progress +=
            (covers_queue && edges_finished(&wait->whole)) || wait->adds_command;
    else if (!wait->adds_command || !was_refused(error))
        gate_outlive_failure(&wait->whole);
    if (options.audits) {
        bool flushed = !wait->adds_command || !was_refused(error);
        audit_queue_wait_end(queue, !flushed ? 0 : pos > submission->pos ? pos : submission->pos);
    }
    submission_end(submission, succeeded);
    leave_and_unlock(wait->self, wait->claim, wait->adds_command ? error : CL_SUCCESS);
}

cl_int on_clFinish(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = queue_find(self, handle);
    const struct driver *driver = queue           ? queue->driver
                                  : out_of_memory ? driver_of_queue(handle)
                                                  : NULL;
    if (!queue)
        return driver ? driver->operations.finish(driver, NULL, handle) : real.clFinish(handle);

    struct command call = thread_command(self);
    struct queue_wait wait;
    wait.self = self;
    wait.adds_command = false;
    wait.inputs = NULL;
    wait.holds_queue = !driver->operations.splits_blocking;
    lock();
    queue_wait_begin_and_unlock(&wait, queue, &call);
    cl_int error = driver->operations.finish(driver, queue, handle);
    lock();
    queue_wait_end_and_unlock(&wait, error, 0);
    return error;
}

/* Demands the listed events. A list that names one queue is left to the driver's own flush, which
 * `submission` then stands for. One that names several is not: some drivers flush each queue only
 * when they have finished waiting for the one before. */
static void demand_events(struct thread *self, struct submission *submission, cl_uint count,
                          const cl_event *events)
{
    const struct need *last = NULL;
    bool several = false, gated = false;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        const struct event *event = event_lookup(events[i]);
        if (!event)
            continue;
        const struct need *need = &event->need;
        thread_wait_for(self, need);
        if (!gated && (gated = need_is_gated(need)))
            demand_context(need_context(need));
        if (need->user)
            continue;
        several |= last && last->queue != need->queue;
        if (several)
            demand_queue(last->queue, last->pos);
        if (several || !last || need->pos > last->pos)
            last = need;
    }

    if (several) {
        demand_queue(last->queue, last->pos);
    } else if (last && last->pos > last->queue->demand.flushed) {
        struct queue *queue = last->queue;
        submission_begin(submission, queue);
        /* A driver may skip the flush if the event has had one, as a raced command may have. */
        bool flushes = need_is_exact(last) && last->pos > queue->count.unordered_until &&
                       queue->driver->operations.wait_flushes_queue(queue);
        submission->pos = submission->open_pos = flushes ? last->pos : 0;
    }
}

static void note_ended(struct thread *self, struct event *event, cl_int error)
{
    const struct need *need = &event->need;
    self->progress += !event->usage.seen_ended && !need_has_ended(need);
    if (error == CL_SUCCESS && need_in_sequence(need))
        edges_finished(need);
    else if (need->queue)
        gate_outlive_failure(need);
    event->usage.seen_ended |= !event->usage.polls;
}

cl_int on_clWaitForEvents(struct thread *self, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return real.clWaitForEvents(count, events);
    struct command call = thread_command(self);
    events_recall(count, events);

    struct submission submission = {.queue = NULL};
    lock();
    thread_wait_begin(self, call.site);
    demand_events(self, &submission, count, events);
    struct claim *claim = options.audits ? audit_event_wait(count, events, &call) : NULL;
    flush_and_unlock();

    cl_int error = real.clWaitForEvents(count, events);

    lock();
    if (submission.queue)
        submission_end(&submission, error == CL_SUCCESS);
    for (cl_uint i = 0; i < count && !was_refused(error); i++) {
        struct event *event = event_lookup(events[i]);
        if (event)
            note_ended(self, event, error);
    }
    leave_and_unlock(self, claim, error);
    return error;
}

/* It waits for any command that may use the pointer, and names no queue. */
cl_int on_clMemBlockingFreeINTEL(struct thread *self, cl_context context, void *pointer)
{
    const union api *api = driver_api(driver_of_context(context), API_clMemBlockingFreeINTEL);
    struct command call = thread_command(self);
    lock();
    thread_wait_begin(self, call.site);
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        struct need whole = queue_whole(queue);
        if (queue->context == context)
            thread_wait_for(self, &whole);
    }
    demand_context(context);
    flush_and_unlock();

    cl_int error = api->clMemBlockingFreeINTEL(context, pointer);

    lock();
    leave_and_unlock(self, NULL, error);
    return error;
}
