/* Waiting for events, asking about them, and user events. */
#include "core.h"

static void flush_for(cl_event event)
{
    bool always = settings.waits_always_flush;
    if ((event->shown && !always) || !event->queue || settings.runs_in_flush)
        return;
    await_queue_lock(event->queue);
    if (!event->shown || always)
        flush(event->queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    CALL(NULL, count && events ? events[0] : NULL);
    if (!count || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!valid(events[i], EVENT))
            return CL_INVALID_EVENT;
        if (events[i]->object.parent != events[0]->object.parent)
            return CL_INVALID_CONTEXT;
        if (settings.events_outlive_queue && events[i]->queue && events[i]->queue->freed)
            die("use of a freed queue");
    }
    for (cl_uint i = 0; i < count; i++) {
        hold(events[i]);
        if (!settings.serial_waits)
            flush_for(events[i]);
    }
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        if (settings.serial_waits)
            flush_for(events[i]);
        wait_for(events[i]);
        if (events[i]->outcome < 0)
            error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        drop(events[i]);
    }
    return error;
}

static cl_int poll_status(cl_event event)
{
    run_ready_work();
    await_callbacks(event);
    if (event->shown) {
        note_finished_answer();
        return event->outcome;
    }
    note_poll();
    return event->submitted && !(event->queue && settings.needs_fence) ? CL_SUBMITTED : CL_QUEUED;
}

cl_int clGetEventInfo(cl_event event, QUERY_PARAMS)
{
    CALL(NULL, event);
    if (!valid(event, EVENT))
        return CL_INVALID_EVENT;
    switch (what) {
    case CL_EVENT_COMMAND_QUEUE: /* perhaps long dead */
        return ANSWER(cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return ANSWER(void *, event->object.parent);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(cl_int, poll_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, QUERY_PARAMS)
{
    CALL(NULL, event);
    if (!valid(event, EVENT))
        return CL_INVALID_EVENT;
    if (what < CL_PROFILING_COMMAND_QUEUED || what > CL_PROFILING_COMMAND_COMPLETE)
        return CL_INVALID_VALUE;
    if (!event->profiled || poll_status(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, what < CL_PROFILING_COMMAND_END ? event->queued_at : event->ran_at);
}

cl_int clRetainEvent(cl_event event)
{
    CALL(NULL, event);
    return retain(event, EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    CALL(NULL, event);
    if (!valid(event, EVENT))
        return CL_INVALID_EVENT;
    /* Nobody can set this one any more, and nothing needs it. */
    if (!event->queue && !event->ran && event->object.references == 1 && !event->dependents &&
        (!event->callbacks || settings.frees_unset_events)) {
        callbacks_drop(event);
        drop(event);
    }
    return release(event, EVENT, CL_INVALID_EVENT);
}

cl_event clCreateUserEvent(cl_context context, cl_int *error)
{
    CALL(NULL, NULL);
    if (!valid(context, CONTEXT))
        return result(NULL, CL_INVALID_CONTEXT, error);
    cl_event event = user_event_new(context);
    event->is_gate = true;
    return result(event, CL_SUCCESS, error);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    CALL(NULL, event);
    if (!valid(event, EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (event->ran)
        return CL_INVALID_OPERATION;
    user_event_set(event, status);
    return CL_SUCCESS;
}
