/* Queries of an event's status or times. */
#include "calls/calls.h"
#include "flush/counts.h"
#include "flush/flush.h"
#include "flush/guess.h"
#include "model/edges.h"
#include "model/gate.h"

static void ask_driver(const struct driver *driver, cl_event handle, enum event_state state,
                       unsigned queue)
{
    KEEP_ERRNO;
    if (driver && driver->operations.before_query &&
        driver->operations.before_query(driver, handle, state))
        flush_count(FOR_QUERY, queue);
}

/* Any queue's work may be what opens a gate. */
static void demand_for_query(const struct need *need, bool needs_gate)
{
    if (needs_gate) {
        struct queue *queue;
        DL_FOREACH2 (demand_active, queue, demand.active_next)
            if (guess_holds_back_query(queue))
                return;
        demand_context(need_context(need));
    }
    if (need->queue && need->pos > need->queue->demand.demanded &&
        !guess_holds_back_query(need->queue))
        demand_queue(need->queue, need->pos);
}

bool query_begin(struct thread *self, cl_event handle, bool is_event)
{
    if (is_event)
        events_recall(self, 1, &handle);
    lock();
    const struct event *event = event_find(self, handle);
    const struct need *need = event ? &event->need : NULL;
    const struct driver *driver = need && need->queue ? need->queue->driver : NULL;
    unsigned id = driver ? need->queue->id : 0;
    bool already_awaited = driver && event_was_awaited(event) && !PEEK(event->usage.polled);
    enum event_state state = !need                  ? EVENT_OPEN
                             : need_is_gated(need)  ? EVENT_GATED
                             : need_has_ended(need) ? EVENT_FINISHED
                                                    : EVENT_OPEN;
    self->queries += need && state != EVENT_FINISHED && !event->usage.seen_ended;
    if (need)
        demand_for_query(need, state == EVENT_GATED && !already_awaited);
    flush_and_unlock();

    if (is_event)
        ask_driver(event ? driver : driver_of_event(thread_library(self), handle), handle, state,
                   id);
    return already_awaited;
}

/* What the program has waited for needs no flush, and most queries are of such commands. */
INLINE bool needs_nothing(struct thread *self, cl_event handle)
{
    const struct event *event = event_own(self, handle);
    if (!event || PEEK(event->usage.polled))
        return false;
    const struct queue *queue = event->need.queue;
    return event->need.pos <= PEEK(queue->demand.waited) && !queue->driver->operations.before_query;
}

void query_end(struct thread *self, cl_event handle, cl_int *status, bool may_change)
{
    struct command call = thread_command(self);
    lock();
    struct event *event = event_find(self, handle);
    if (event && may_change)
        OBSERVE(answering, (event, &call, status));

    /* A queue without profiling has no times for a command that has ended, either. */
    if (event && (may_change || *status == CL_COMPLETE || !need_has_ended(&event->need))) {
        POKE(event->usage.polled, true);
        if (*status == CL_COMPLETE && need_in_sequence(&event->need))
            edges_finished(&event->need);
        else if (*status < 0 && event->need.queue)
            gate_outlive_failure(&event->need);
        bool news = *status <= CL_COMPLETE && !event->usage.seen_ended;
        if (news) {
            thread_progress(self);
            event->usage.seen_ended = true;
        }
        OBSERVE(queried, (self, event, &call, *status, news));
    }
    unlock();
}

cl_int on_clGetEventInfo(struct thread *self, cl_event handle, QUERY_PARAMS)
{
    cl_int status;
    if (what != CL_EVENT_COMMAND_EXECUTION_STATUS || !value || size < sizeof status)
        return BELOW(self, clGetEventInfo)(handle, QUERY_ARGS);
    bool already_awaited = needs_nothing(self, handle) || query_begin(self, handle, true);
    cl_int error = BELOW(self, clGetEventInfo)(handle, QUERY_ARGS);
    if (error != CL_SUCCESS)
        return error;
    memcpy(&status, value, sizeof status);
    if (!already_awaited || status != CL_COMPLETE) {
        query_end(self, handle, &status, true);
        memcpy(value, &status, sizeof status);
    }
    return error;
}

static NOINLINE cl_int ask_for_times(struct thread *self, cl_event handle, QUERY_PARAMS)
{
    bool already_awaited = query_begin(self, handle, true);
    cl_int error = BELOW(self, clGetEventProfilingInfo)(handle, QUERY_ARGS);
    /* Some drivers give the earlier times before the command has ended. */
    bool ended = error == CL_SUCCESS && what >= CL_PROFILING_COMMAND_END;
    if (!already_awaited && (ended || error == CL_PROFILING_INFO_NOT_AVAILABLE))
        query_end(self, handle, &(cl_int){ended ? CL_COMPLETE : CL_QUEUED}, false);
    return error;
}

cl_int on_clGetEventProfilingInfo(struct thread *self, cl_event handle, QUERY_PARAMS)
{
    return needs_nothing(self, handle) ? BELOW(self, clGetEventProfilingInfo)(handle, QUERY_ARGS)
                                       : ask_for_times(self, handle, QUERY_ARGS);
}
