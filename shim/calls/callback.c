/* The program's callbacks run behind ones of ours, so that we know when a thread is inside one. */
#include "calls/calls.h"
#include "findings/audit.h"
#include "flush/flush.h"
#include "hangs/watch.h"
#include "model/edges.h"

static struct thread *enter(struct thread *fallback)
{
    struct thread *self = thread_push(fallback);
    self->in_callback = true;
    if (PEEK(thread_detours) & DETOUR_DOZING)
        watch_wake();
    return self;
}

static void remove_callback(struct callback *callback)
{
    if (options.audits)
        audit_callback_done(callback);
    callback_remove(callback);
}

static void run_and_unlock(struct callback *callback, cl_event event, cl_int status)
{
    struct thread fallback;
    callback_start(callback, enter(&fallback));
    watch_callback_came(callback);
    unlock();

    callback->function(event, status, callback->data);

    lock();
    thread_pop();
    if (status == CL_COMPLETE && need_in_sequence(&callback->need))
        edges_finished(&callback->need);
    callback->setter->progress++;
    watch_callback_done(callback);
    remove_callback(callback);
    unlock();
}

static void run_late(struct callback *callback, cl_event event, cl_int status)
{
    lock();
    run_and_unlock(callback, event, status);
}

static void CL_CALLBACK relay_event(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    if (thread_detours & DETOUR_OFF) { /* a child that has lost the records */
        callback->function(event, status, callback->data);
        return;
    }
    lock();
    if (options.audits && audit_callback_due(callback, status, run_late))
        unlock();
    else
        run_and_unlock(callback, event, status);
}

cl_int on_clSetEventCallback(struct thread *self, cl_event handle, cl_int status,
                             event_callback function, void *data)
{
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED)
        return real.clSetEventCallback(handle, status, function, data);
    call_site site = thread_command(self).site;
    events_recall(1, &handle);

    /* The callback may release the event, so its record is read first. The flush comes last, since
     * some drivers run the command in it, and drop a callback that comes after that. */
    lock();
    if (options.audits)
        unlock_and_await_deliverer();
    struct event *event = event_lookup(handle);
    struct need need = event ? event->need : (struct need){.queue = NULL};
    const struct driver *driver = need.queue ? need.queue->driver : NULL;
    struct callback *callback = self->listed ? callback_add(function, data, &need, site) : NULL;
    bool may_be_held = callback && options.audits && audit_callback_set(callback, event, handle);
    unlock();

    if (may_be_held)
        real.clRetainEvent(handle);
    if (!driver)
        driver = driver_of_event(handle);
    if (callback) {
        function = relay_event;
        data = callback;
    }
    cl_int error = driver ? driver->operations.set_callback(handle, status, function, data)
                          : real.clSetEventCallback(handle, status, function, data);

    lock();
    if (error == CL_SUCCESS)
        demand_queue(need.queue, need.pos);
    else if (callback)
        remove_callback(callback);
    flush_and_unlock();
    return error;
}

struct destructor {
    destructor_callback function;
    void *data;
    call_site site;
};

static void CL_CALLBACK relay_destructor(cl_mem object, void *data)
{
    struct destructor destructor = *(struct destructor *)data;
    deallocate(data);
    if (thread_detours & DETOUR_OFF) {
        destructor.function(object, destructor.data);
        return;
    }
    struct thread fallback;
    lock();
    struct thread *runner = enter(&fallback);
    struct callback *callback =
        runner->listed ? callback_add(NULL, NULL, &(struct need){.queue = NULL}, destructor.site)
                       : NULL;
    if (callback)
        callback_start(callback, runner);
    unlock();

    destructor.function(object, destructor.data);

    lock();
    thread_pop();
    if (callback) {
        watch_callback_done(callback);
        remove_callback(callback);
    }
    unlock();
}

cl_int on_clSetMemObjectDestructorCallback(struct thread *self, cl_mem object,
                                           destructor_callback function, void *data)
{
    struct destructor *destructor = function ? allocate(sizeof *destructor) : NULL;
    if (!destructor)
        return real.clSetMemObjectDestructorCallback(object, function, data);
    *destructor = (struct destructor){function, data, thread_command(self).site};
    cl_int error = real.clSetMemObjectDestructorCallback(object, relay_destructor, destructor);
    if (error != CL_SUCCESS)
        deallocate(destructor);
    return error;
}
