/* Queries, callbacks and user events. */
#include "audit.h"
#include "base/options.h"
#include "calls.h"
#include "extension.h"
#include "flush.h"
#include "life.h"
#include "watch.h"

/* Asks the driver, since the event may have no record any more. */
static bool works_around(cl_event handle, enum trait trait)
{
    cl_context context = NULL;
    if (!options.inserts || !driver_seen_with(trait))
        return false;
    real.clGetEventInfo(handle, CL_EVENT_CONTEXT, sizeof context, &context, NULL);
    const struct driver *driver = driver_of_context(context);
    return driver && driver->traits & trait;
}

/* Clover's blocking enqueues flush nothing, and its flushes pass over a command that has yet to
 * run. So go by the status, not by the records. Its events keep their queue alive. */
static void make_status_show(cl_event handle)
{
    cl_command_queue queue = NULL;
    if (driver_status(handle) == CL_QUEUED)
        real.clGetEventInfo(handle, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (queue)
        flush_untracked(queue);
}

/* Rusticl's own blocking calls wait for each command of the batch. Ours wait for the last, and it
 * may still be marking the others complete. A submitted one has run, so this wait is short. */
static void catch_up(cl_event handle)
{
    KEEP_ERRNO;
    if (driver_status(handle) == CL_SUBMITTED)
        real.clWaitForEvents(1, &handle);
}

/* Demands an event that is about to be queried. Returns whether the answer is of interest. */
static bool before_query(cl_event handle, const char *call)
{
    if (options.mode == MODE_OFF)
        return false;
    extension_adopt(1, &handle);
    lock();
    const struct event *event = event_lookup(handle);
    const struct need *need = event ? &event->need : NULL;
    bool pending = need && (need->user || need->pos > need->queue->finished);
    bool gated = need && graph_gated(need);
    bool may_lag =
        need && !pending && !gated && options.inserts && need->queue->driver->traits & UNSAFE_WAITS;
    if (gated)
        graph_want_context(need_context(need));
    if (need)
        graph_want(need->queue, need->pos);
    flush_and_unlock(call);
    if (may_lag)
        catch_up(handle);
    if (!gated && works_around(handle, FLUSH_ONLY_SHOWS))
        make_status_show(handle);
    return pending || options.audits;
}

static void after_query(cl_event handle, const char *name, const void *caller, cl_int status)
{
    struct command call = {name, site_capture(caller), NULL};
    lock();
    if (options.audits)
        audit_query(handle, &call, status <= CL_COMPLETE);
    struct event *event = event_lookup(handle);
    if (event) {
        struct need need = event->need;
        watch_poll(event, &call, status <= CL_COMPLETE);
        if (status == CL_COMPLETE && graph_in_sequence(&need))
            graph_finished(need.queue, need.pos);
    }
    unlock();
}

cl_int on_clGetEventInfo(const void *caller, cl_event event, QUERY_PARAMS)
{
    const char *name = "clGetEventInfo";
    bool follow = what == CL_EVENT_COMMAND_EXECUTION_STATUS && value && before_query(event, name);
    cl_int error = real.clGetEventInfo(event, QUERY_ARGS), status;
    if (follow && error == CL_SUCCESS && size >= sizeof status) {
        memcpy(&status, value, sizeof status);
        after_query(event, name, caller, status);
    }
    return error;
}

cl_int on_clGetEventProfilingInfo(const void *caller, cl_event event, QUERY_PARAMS)
{
    const char *name = "clGetEventProfilingInfo";
    bool follow = before_query(event, name);
    cl_int error = real.clGetEventProfilingInfo(event, QUERY_ARGS);
    /* Some drivers give the earlier times before the command has ended. */
    bool ended = error == CL_SUCCESS && what >= CL_PROFILING_COMMAND_END;
    if (follow && (ended || error == CL_PROFILING_INFO_NOT_AVAILABLE))
        after_query(event, name, caller, ended ? CL_COMPLETE : CL_QUEUED);
    return error;
}

cl_int on_clSetEventCallback(const void *caller, cl_event handle, cl_int status,
                             event_callback callback, void *data)
{
    if (!callback || status < CL_COMPLETE || status > CL_SUBMITTED || options.mode == MODE_OFF)
        return real.clSetEventCallback(handle, status, callback, data);
    struct command call = {"clSetEventCallback", site_capture(caller), NULL};
    extension_adopt(1, &handle);

    /* The callback may release the event, so its record is read first. The flush comes last, since
     * on Oclgrind it runs the command. */
    lock();
    struct event *event = event_lookup(handle);
    if (event) {
        event->callback_site = call.site;
        event->callback_data = data;
        graph_want(event->need.queue, event->need.pos);
    }
    if (options.audits)
        audit_callback(handle, &call, &callback, &data);
    unlock();

    cl_int error = CL_SUCCESS;
    cl_int now = works_around(handle, RUNS_IN_FLUSH) ? driver_status(handle) : CL_QUEUED;
    if (now <= CL_COMPLETE)
        callback(handle, now < 0 ? now : status, data);
    else
        error = real.clSetEventCallback(handle, status, callback, data);

    lock();
    if (error != CL_SUCCESS)
        audit_callback_failed(callback, data);
    flush_and_unlock(call.call);
    return error;
}

/* Most programs have no use for reference counts, and then pay nothing for them. */
INLINE bool counts_references(void)
{
    return PEEK(user_events_unset) || PEEK(extension_unknown) || options.audits;
}

static NOINLINE cl_int count_reference(cl_event handle, int change)
{
    lock();
    const struct event *event = event_lookup(handle);
    if (event && event->need.user)
        event->need.user->references += (unsigned)change;
    else if (event && change < 0 && extension_unknown)
        event_forget(handle); /* the handle may come back from a call that we do not see */
    if (options.audits)
        audit_reference(handle, change);
    unlock();
    return change > 0 ? real.clRetainEvent(handle) : real.clReleaseEvent(handle);
}

cl_int on_clRetainEvent(UNUSED const void *caller, cl_event event)
{
    return counts_references() ? count_reference(event, 1) : real.clRetainEvent(event);
}

cl_int on_clReleaseEvent(UNUSED const void *caller, cl_event event)
{
    return counts_references() ? count_reference(event, -1) : real.clReleaseEvent(event);
}

cl_event on_clCreateUserEvent(const void *caller, cl_context context, cl_int *error)
{
    life_start();
    cl_event handle = real.clCreateUserEvent(context, error);
    if (handle && options.mode != MODE_OFF) {
        call_site site = site_capture(caller);
        lock();
        event_add_user(handle, context, site);
        if (options.audits)
            audit_event(handle, &(struct need){0});
        flush_and_unlock("clCreateUserEvent");
    }
    return handle;
}

/* Without the edges that would say which queues the gate held, any of them may need a flush. */
static void replay_everything(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        queue->flushed = 0;
        queue->openings++;
        graph_review(queue);
    }
}

cl_int on_clSetUserEventStatus(UNUSED const void *caller, cl_event handle, cl_int status)
{
    if (options.mode == MODE_OFF)
        return real.clSetUserEventStatus(handle, status);

    /* Once it is set, another thread may release the event and get its handle again. */
    lock();
    const struct event *event = event_lookup(handle);
    struct need need = {.user = event ? event->need.user : NULL};
    need_hold(&need);
    if (options.audits)
        audit_sets_user_event();
    unlock();

    cl_int error = real.clSetUserEventStatus(handle, status);

    lock();
    if (error == CL_SUCCESS) {
        if (user_events_unset)
            user_events_unset--;
        if (need.user)
            graph_open(need.user);
        if (out_of_memory && options.inserts)
            replay_everything();
    }
    need_drop(&need);
    flush_and_unlock("clSetUserEventStatus");
    return error;
}
