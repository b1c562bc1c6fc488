/* References to events, and user events. */
#include "calls/calls.h"
#include "flush/flush.h"

void events_recall_missing(const struct thread *self, cl_uint count, const cl_event *events)
{
    KEEP_ERRNO;
    const union api *api = &thread_library(self)->api;
    lock();
    for (cl_uint i = 0; api->clGetEventInfo && i < count && events[i]; i++) {
        if (event_lookup(events[i]))
            continue;
        unlock();
        cl_command_queue handle = NULL;
        api->clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
        lock();
        struct queue *queue = queue_lookup(handle);
        if (queue && !event_lookup(events[i]))
            event_recall(events[i], queue);
    }
    unlock();
}

static void count_reference(cl_event handle, int change)
{
    lock();
    struct event *event = event_lookup(handle);
    if (event && event_count_reference(event, change)) {
        OBSERVE(event_released, (event));
        if (events_from_unknown_calls && !event->need.user)
            event_forget(handle); /* the handle may come back from a call that we do not see */
    }
    unlock();
}

cl_int on_clRetainEvent(struct thread *self, cl_event event)
{
    if (event_references_matter())
        count_reference(event, 1);
    return BELOW(self, clRetainEvent)(event);
}

cl_int on_clReleaseEvent(struct thread *self, cl_event event)
{
    if (event_references_matter())
        count_reference(event, -1);
    return BELOW(self, clReleaseEvent)(event);
}

cl_event on_clCreateUserEvent(struct thread *self, cl_context context, cl_int *error)
{
    cl_event handle = BELOW(self, clCreateUserEvent)(context, error);
    if (handle) {
        call_site site = PEEK(self->caller);
        OBSERVE(locate_rare, (&site));
        lock();
        user_event_add(handle, context, site);
        flush_and_unlock();
    }
    return handle;
}

cl_int on_clSetUserEventStatus(struct thread *self, cl_event handle, cl_int status)
{
    call_site site = PEEK(self->caller);
    if (status < 0)
        OBSERVE(locate_rare, (&site));

    /* Once it is set, another thread may release the event and get its handle again. */
    lock();
    const struct event *event = event_lookup(handle);
    struct user_event *user = event ? event->need.user : NULL;
    user_event_hold(user);
    user_event_expect(user, true);
    OBSERVE(user_event_setting, (self));
    unlock();

    cl_int error = BELOW(self, clSetUserEventStatus)(handle, status);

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
