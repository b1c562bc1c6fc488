/* The calls that block. */
#include "calls/wait.h"

#include "calls/calls.h"
#include "flush/flush.h"
#include "model/edges.h"
#include "model/gate.h"

/* Any other error means that the driver did nothing. */
static bool was_refused(cl_int error)
{
    return error != CL_SUCCESS && error != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static void leave_and_unlock(struct thread *self, cl_int error, bool refused)
{
    if (error != CL_SUCCESS)
        OBSERVE(wait_failed, (self, error));
    thread_wait_end(self);
    OBSERVE(wait_ends, (self, refused));
    flush_and_unlock();
}

void queue_wait_begin_and_unlock(struct queue_wait *wait, struct queue *queue,
                                 const struct command *call)
{
    thread_wait_begin(wait->self, call->site);
    submission_begin(&wait->submission, queue);
    wait->whole = queue_whole(queue);
    wait->whole.pos = wait->submission.pos;
    struct need need = wait->whole;
    need.pos += wait->adds_command;
    thread_wait_for(wait->self, &need);
    OBSERVE(queue_wait_begins, (wait->self, queue, call, wait->adds_command));
    if (need_is_gated(&need))
        demand_context(queue->context);
    bool meets_flush = wait->holds_queue && queue->demand.inserting;
    if (wait->holds_queue)
        submission_block(&wait->submission);
    flush_and_unlock();
    if (meets_flush) {
        lock();
        flush_await_relocking(queue);
        unlock();
    }
}

void queue_wait_end_and_unlock(struct queue_wait *wait, cl_int error, position pos)
{
    struct submission *submission = &wait->submission;
    struct queue *queue = submission->queue;
    bool succeeded = error == CL_SUCCESS, refused = wait->adds_command && was_refused(error);

    /* A higher position means that other threads enqueued meanwhile, perhaps after the flush. */
    if (pos == submission->pos + 1)
        submission->pos = wait->whole.pos = pos;
    bool covers_queue = !wait->adds_command || !PEEK(queue->out_of_order);
    if (covers_queue)
        submission->open_pos = submission->pos;
    if (covers_queue && !refused)
        demand_waited(&wait->whole);
    if (succeeded && ((covers_queue && edges_finished(&wait->whole)) || wait->adds_command))
        thread_progress(wait->self);
    if (!succeeded && !refused)
        gate_outlive_failure(&wait->whole);
    OBSERVE(queue_wait_ends, (queue, refused ? 0 : pos > submission->pos ? pos : submission->pos));
    submission_end(submission, succeeded);
    leave_and_unlock(wait->self, error, refused);
}

static cl_int finish(struct thread *self, const struct driver *driver, struct queue *queue,
                     cl_command_queue handle)
{
    return driver && driver->operations.finish ? driver->operations.finish(driver, queue, handle)
                                               : BELOW(self, clFinish)(handle);
}

cl_int on_clFinish(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = queue_find(self, handle);
    if (!queue)
        return finish(self, out_of_memory ? driver_of_queue(thread_library(self), handle) : NULL,
                      NULL, handle);

    struct command call = thread_command(self);
    struct queue_wait wait;
    wait.self = self;
    wait.adds_command = false;
    wait.holds_queue = !queue->driver->operations.splits_blocking;
    lock();
    queue_wait_begin_and_unlock(&wait, queue, &call);
    cl_int error = finish(self, queue->driver, queue, handle);
    lock();
    queue_wait_end_and_unlock(&wait, error, 0);
    return error;
}

/* A driver may skip the flush if the event has had one, as a raced command may have. */
static bool wait_flushes(const struct need *need)
{
    bool (*skips)(const struct queue *) = need->queue->driver->operations.wait_skips_commands;
    return need_is_exact(need) && need->pos > PEEK(need->queue->count.unordered_until) &&
           !(skips && skips(need->queue));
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
        const struct event *event = event_find(self, events[i]);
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
        submission_begin(submission, last->queue);
        submission->pos = submission->open_pos = wait_flushes(last) ? last->pos : 0;
    }
}

static void note_ended(struct thread *self, struct event *event, cl_int error)
{
    const struct need *need = &event->need;
    if (!event->usage.seen_ended && !need_has_ended(need))
        thread_progress(self);
    event->usage.waited = true;
    event->usage.seen_ended |= !PEEK(event->usage.polled);
    bool in_sequence = need_in_sequence(need);
    if (in_sequence)
        demand_waited(need);
    if (error == CL_SUCCESS && in_sequence)
        edges_finished(need);
    else if (need->queue)
        gate_outlive_failure(need);
}

static NOINLINE void end_event_wait_and_unlock(struct thread *self, cl_uint count,
                                               const cl_event *events, cl_int error)
{
    for (cl_uint i = 0; i < count && !was_refused(error); i++) {
        struct event *event = event_find(self, events[i]);
        if (event)
            note_ended(self, event, error);
    }
    leave_and_unlock(self, error, was_refused(error));
}

static NOINLINE cl_int wait_with_inputs(struct thread *self, cl_uint count, const cl_event *events)
{
    struct command call = thread_command(self);
    events_recall(self, count, events);

    struct submission submission;
    submission.queue = NULL;
    lock();
    thread_wait_begin(self, call.site);
    demand_events(self, &submission, count, events);
    OBSERVE(event_wait_begins, (self, count, events, &call));
    flush_and_unlock();

    cl_int error = BELOW(self, clWaitForEvents)(count, events);

    lock();
    if (submission.queue)
        submission_end(&submission, error == CL_SUCCESS);
    end_event_wait_and_unlock(self, count, events, error);
    return error;
}

cl_int on_clWaitForEvents(struct thread *self, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return BELOW(self, clWaitForEvents)(count, events);
    const struct event *event = count == 1 ? event_own(self, *events) : NULL;
    if (!event || !need_in_sequence(&event->need) || PEEK(user_events_failed) ||
        !submission_begin_plain(event->need.queue, PEEK(event->need.queue->count.enqueued)))
        return wait_with_inputs(self, count, events);

    const struct need *need = self->wait.needs;
    thread_wait_plain(self, &event->need);
    cl_int error = BELOW(self, clWaitForEvents)(count, events);
    queue_end_plain(need->queue, error == CL_SUCCESS ? need->pos : 0);
    if (error != CL_SUCCESS || PEEK(user_events_failed)) {
        lock();
        end_event_wait_and_unlock(self, count, events, error);
        return error;
    }
    demand_waited(need);
    if (demand_finished(need))
        thread_progress(self);
    thread_wait_end_plain(self);
    return error;
}

/* The wait is not the program's, so the observers are told only if it fails. A command that waits
 * for a semaphore or a pipe may be waiting for the program, and so may any behind an unseen gate.
 * pocl never ends a command that is behind a failed event. */
bool launch_wait_and_unlock(struct thread *self, const struct need *need, cl_event event)
{
    struct queue *queue = need->queue;
    bool unseen_gate = user_events_unset && (events_from_unknown_calls || out_of_memory);
    if (need_is_gated(need) || unseen_gate || thread_in_callback(self) ||
        queue->opaque.pos > queue->demand.finished || gate_failure_of(need)) {
        flush_and_unlock();
        return false;
    }
    thread_wait_begin(self, need->command.site);
    thread_wait_for(self, need);
    demand_queue(queue, need->pos);
    flush_and_unlock();

    cl_int error = queue->driver->api->clWaitForEvents(1, &event);
    cl_int status = CL_COMPLETE;
    if (error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) /* The event has the real error. */
        queue->driver->api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                           &status, NULL);

    lock();
    thread_progress(self);
    if (error != CL_SUCCESS)
        OBSERVE(wait_failed, (self, status < 0 ? status : error));
    else if (need_in_sequence(need))
        edges_finished(need);
    thread_wait_end(self);
    flush_and_unlock();
    return true;
}

/* It waits for any command that may use the pointer, and names no queue. */
cl_int on_clMemBlockingFreeINTEL(struct thread *self, cl_context context, void *pointer)
{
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

    cl_int error = BELOW(self, clMemBlockingFreeINTEL)(context, pointer);

    lock();
    leave_and_unlock(self, error, was_refused(error));
    return error;
}
