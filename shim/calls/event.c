/* Queries, references and user events. */
#include "calls/calls.h"
#include "findings/audit.h"
#include "flush/flush.h"
#include "hangs/watch.h"
#include "model/edges.h"
#include "model/gate.h"

void events_recall_missing(cl_uint count, const cl_event *events)
{
    KEEP_ERRNO;
    lock();
    for (cl_uint i = 0; i < count && events[i]; i++) {
        if (event_lookup(events[i]))
            continue;
        unlock();
        cl_command_queue handle = NULL;
        real.clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
        lock();
        struct queue *queue = queue_lookup(handle);
        if (queue && !event_lookup(events[i]))
            event_recall(events[i], queue);
    }
    unlock();
}

/* Demands an event that is about to be queried. */
static void before_query(struct thread *self, cl_event handle)
{
    events_recall(1, &handle);
    lock();
    const struct event *event = event_lookup(handle);
    const struct need *need = event ? &event->need : NULL;
    const struct driver *driver = need && need->queue ? need->queue->driver : NULL;
    enum event_state state = !need                  ? EVENT_OPEN
                             : need_is_gated(need)  ? EVENT_GATED
                             : need_has_ended(need) ? EVENT_FINISHED
                                                    : EVENT_OPEN;
    self->queries += need && state != EVENT_FINISHED && !event->usage.seen_ended;
    if (state == EVENT_GATED)
        demand_context(need_context(need));
    if (need)
        demand_queue(need->queue, need->pos);
    flush_and_unlock();

    KEEP_ERRNO;
    if (!event)
        driver = driver_of_event(handle);
    if (driver && driver->operations.before_query && driver->operations.before_query(handle, state))
        flush_count++;
}

static void note_status(struct thread *self, struct event *event, const struct command *call,
                        cl_int status)
{
    const struct need *need = &event->need;
    watch_poll(self, event, call, status);
    if (status == CL_COMPLETE && need_in_sequence(need))
        edges_finished(need);
    else if (status < 0 && need->queue)
        gate_outlive_failure(need);
}

/* A stack is taken only for a query that may become a finding. Returns locked. */
static struct event *lock_queried(struct thread *self, cl_event handle, struct command *call)
{
    *call = (struct command){PEEK(self->call), PEEK(self->caller), NULL};
    lock();
    struct event *event = event_lookup(handle);
    if (!event || !options.audits || (need_has_ended(&event->need) && !audit_may_judge(event)))
        return event;
    unlock();
    *call = thread_command(self);
    lock();
    return event_lookup(handle);
}

cl_int on_clGetEventInfo(struct thread *self, cl_event handle, QUERY_PARAMS)
{
    cl_int status;
    if (what != CL_EVENT_COMMAND_EXECUTION_STATUS || !value || size < sizeof status)
        return real.clGetEventInfo(handle, QUERY_ARGS);
    before_query(self, handle);
    cl_int error = real.clGetEventInfo(handle, QUERY_ARGS);
    if (error != CL_SUCCESS)
        return error;

    memcpy(&status, value, sizeof status);
    struct command call;
    struct event *event = lock_queried(self, handle, &call);
    if (event && options.audits && audit_status(event, &call, status <= CL_COMPLETE))
        memcpy(value, &(cl_int){CL_QUEUED}, sizeof status);
    else if (event)
        note_status(self, event, &call, status);
    unlock();
    return error;
}

cl_int on_clGetEventProfilingInfo(struct thread *self, cl_event handle, QUERY_PARAMS)
{
    before_query(self, handle);
    cl_int error = real.clGetEventProfilingInfo(handle, QUERY_ARGS);
    /* Some drivers give the earlier times before the command has ended. */
    bool ended = error == CL_SUCCESS && what >= CL_PROFILING_COMMAND_END;
    if (!ended && error != CL_PROFILING_INFO_NOT_AVAILABLE)
        return error;

    struct command call;
    struct event *event = lock_queried(self, handle, &call);
    /* A queue without profiling gives the same error for a command that has ended. */
    if (event && (ended || !need_has_ended(&event->need)))
        note_status(self, event, &call, ended ? CL_COMPLETE : CL_QUEUED);
    if (event && options.audits)
        unlock_and_audit_times(self, event, &call, ended);
    unlock();
    return error;
}

static void count_reference(cl_event handle, int change)
{
    lock();
    struct event *event = event_lookup(handle);
    if (event && event_count_reference(event, change)) {
        if (options.audits)
            audit_event_released(event);
        if (events_from_unknown_calls && !event->need.user)
            event_forget(handle); /* the handle may come back from a call that we do not see */
    }
    unlock();
}

cl_int on_clRetainEvent(UNUSED struct thread *self, cl_event event)
{
    if (event_references_matter())
        count_reference(event, 1);
    return real.clRetainEvent(event);
}

cl_int on_clReleaseEvent(UNUSED struct thread *self, cl_event event)
{
    if (event_references_matter())
        count_reference(event, -1);
    return real.clReleaseEvent(event);
}

cl_event on_clCreateUserEvent(struct thread *self, cl_context context, cl_int *error)
{
    cl_event handle = real.clCreateUserEvent(context, error);
    if (handle) {
        call_site site = thread_command(self).site;
        lock();
        user_event_add(handle, context, site);
        flush_and_unlock();
    }
    return handle;
}

cl_int on_clSetUserEventStatus(struct thread *self, cl_event handle, cl_int status)
{
    call_site site = status < 0 ? thread_command(self).site : NULL;

    /* Once it is set, another thread may release the event and get its handle again. */
    lock();
    const struct event *event = event_lookup(handle);
    struct user_event *user = event ? event->need.user : NULL;
    user_event_hold(user);
    user_event_expect(user, true);
    if (options.audits)
        audit_user_event_set(self);
    unlock();

    cl_int error = real.clSetUserEventStatus(handle, status);

    lock();
    if (error == CL_SUCCESS)
        user_event_set(user, status, site);
    if (error == CL_SUCCESS && out_of_memory)
        flush_everything_again();
    user_event_expect(user, false);
    user_event_drop(user);
    flush_and_unlock();
    return error;
}
