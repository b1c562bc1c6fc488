/* The long way through an enqueue: wait lists, blocking, and every mode but the default. */
#include "enqueue.h"

#include "audit.h"
#include "base/log.h"
#include "calls.h"
#include "extension.h"
#include "flush.h"
#include "timer.h"

void enqueue_activate(struct queue *queue)
{
    lock();
    graph_activate(queue);
    if (!(queue->driver->traits & NO_TIMER))
        timer_wake();
    unlock();
}

void enqueue_tangled(struct queue *queue)
{
    lock();
    queue->tangled = queue->enqueued;
    unlock();
}

/* Nothing will follow the dependencies of a queue that we have no record of, so do it now. */
static const union api *begin_untracked(const struct enqueue *enqueue)
{
    if (enqueue->wait_count) {
        lock();
        for (cl_uint i = 0; i < enqueue->wait_count && enqueue->wait_list[i]; i++) {
            const struct event *event = event_lookup(enqueue->wait_list[i]);
            if (event)
                graph_want(event->need.queue, event->need.pos);
        }
        flush_and_unlock(enqueue->command.call);
    }
    if (api_rows[enqueue->call].way == EXPORTED && !out_of_memory)
        return &real;
    return extension_api(driver_of_queue(enqueue->handle), enqueue->call);
}

static void end_untracked(const struct enqueue *enqueue)
{
    if (*enqueue->event) {
        lock();
        event_forget(**enqueue->event);
        unlock();
    }
    if (out_of_memory && options.inserts)
        flush_untracked(enqueue->handle);
}

/* Rusticl refuses a blocking command whose wait list has failed already, but accepts a
 * non-blocking one. Such a call returns at once, so it can stay as it is. */
static bool has_failed_input(const struct enqueue *enqueue)
{
    for (cl_uint i = 0; i < enqueue->wait_count && enqueue->wait_list[i]; i++)
        if (driver_status(enqueue->wait_list[i]) < 0)
            return true;
    return false;
}

static void wait_ourselves(struct enqueue *enqueue, struct enqueue_state *state)
{
    state->waits_itself = true;
    *enqueue->blocking = CL_FALSE;
    if (!*enqueue->event)
        *enqueue->event = &state->own_event;
}

const union api *enqueue_begin(struct enqueue *enqueue, struct enqueue_state *state)
{
    struct queue *queue = queue_find(enqueue->handle);
    *state = (struct enqueue_state){.queue = options.mode == MODE_OFF ? NULL : queue};
    if (options.log == LOG_TRACE)
        trace_call(enqueue->command.call, enqueue->handle);
    if (!enqueue->wait_list) /* the driver will say so */
        enqueue->wait_count = 0;
    if (!queue)
        return begin_untracked(enqueue);
    struct driver *driver = queue->driver;
    if (!state->queue)
        return &driver->api;

    state->before = queue->enqueued;
    enqueue->command.site = site_capture(enqueue->command.site);
    state->blocks = enqueue->blocking && *enqueue->blocking;
    if (state->blocks && options.inserts && driver->traits & UNSAFE_WAITS &&
        !has_failed_input(enqueue))
        wait_ourselves(enqueue, state);
    if (!enqueue->wait_count && !state->blocks && queue->plain == enqueue->handle)
        return &driver->api;

    extension_adopt(enqueue->wait_count, enqueue->wait_list);
    lock();
    if (driver->traits & RUNS_IN_FLUSH)
        driver->thread = pthread_self();
    bool gates = false;
    state->serial =
        graph_depend(queue, enqueue->wait_count, enqueue->wait_list, &enqueue->command, &gates);
    if (options.audits)
        audit_enqueue(queue, state->serial, enqueue->wait_count, enqueue->wait_list,
                      &enqueue->command);
    if (gates)
        flush_before_gate(queue, enqueue->command.call);
    if (state->blocks)
        wait_begin(&state->wait, queue, &enqueue->command,
                   WAIT_ADDS_COMMAND | (state->waits_itself ? 0 : WAIT_IN_QUEUE));
    flush_and_unlock(enqueue->command.call);
    return &driver->api;
}

/* Where there can be no timer, a program that watches the target of a read needs it run now. */
static bool cannot_wait_for_timer(const struct queue *queue, enum api_call call)
{
    return queue->driver->traits & RUNS_IN_FLUSH && options.delay_ms &&
           (call == API_clEnqueueReadBuffer || call == API_clEnqueueReadBufferRect ||
            call == API_clEnqueueReadImage);
}

void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error)
{
    struct queue *queue = state->queue;
    bool accepted = error == CL_SUCCESS;
    if (!accepted)
        log_trace("%s failed with error %d", enqueue->command.call, error);
    if (!queue) {
        if (accepted && options.mode != MODE_OFF)
            end_untracked(enqueue);
        return;
    }

    position pos = accepted ? enqueue_count(queue, enqueue, state->before) : 0;
    if (accepted && state->waits_itself) {
        /* As in the driver's own blocking call, a failure from here on is not reported. */
        real.clWaitForEvents(1, *enqueue->event);
        if (state->own_event)
            real.clReleaseEvent(state->own_event);
    }
    bool eager = options.mode == MODE_EAGER || enqueue->at_once || out_of_memory ||
                 cannot_wait_for_timer(queue, enqueue->call);
    if (accepted && !state->blocks && !eager && !options.audits)
        return;

    lock();
    if (!accepted && state->serial) {
        graph_retract(queue, state->serial);
        ledger_retract(queue, state->serial);
    }
    if (accepted && options.audits && *enqueue->event && *enqueue->event != &state->own_event)
        audit_event(**enqueue->event, &(struct need){queue, pos, NULL, enqueue->command});
    if (state->blocks)
        wait_end(&state->wait, accepted, pos);
    if (accepted && eager)
        graph_want(queue, pos);
    flush_and_unlock(enqueue->command.call);
}
