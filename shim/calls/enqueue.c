/* The slow path of an enqueue: wait lists, blocking, and every mode but the default. */
#include "calls/enqueue.h"

#include "base/log.h"
#include "calls/calls.h"
#include "findings/audit.h"
#include "flush/flush.h"
#include "flush/timer.h"
#include "kernels/kernels.h"
#include "model/edges.h"

static void activate(struct queue *queue)
{
    if (LIKELY(queue->demand.active))
        return;
    lock();
    timer_activate(queue);
    unlock();
}

/* Locked. Returns false when memory has run out. */
INLINE bool name_command(cl_event handle, struct queue *queue, position pos, struct command command)
{
    struct event *event = event_claim(handle);
    if (LIKELY(event))
        enqueue_describe(event, queue, pos, command);
    return event;
}

void enqueue_end_unusual(struct thread *self, struct queue *queue, position before,
                         position expected)
{
    if (expected == NEVER) {
        launches_begin_run(queue, before + 1, self->launch.kernel, PEEK(self->caller),
                           &self->launch.range);
        expected = self->launch.before;
    }
    if (before != expected)
        count_unordered(queue);
    activate(queue);
}

cl_int enqueue_end_event(struct thread *self, struct queue *queue, position pos, cl_event event,
                         const struct api_row *call)
{
    lock();
    if (LIKELY(name_command(event, queue, pos,
                            (struct command){call, PEEK(self->caller), self->launch.kernel})))
        unlock();
    else
        flush_and_unlock();
    return CL_SUCCESS;
}

static struct command command_of(const struct enqueue *enqueue)
{
    return (struct command){&api_rows[enqueue->call], enqueue->site, enqueue->kernel};
}

/* Nothing will follow the dependencies of a queue that we have no record of, so do it now. */
static const union api *begin_untracked(const struct enqueue *enqueue)
{
    if (enqueue->wait_count) {
        lock();
        for (cl_uint i = 0; i < enqueue->wait_count && enqueue->wait_list[i]; i++) {
            const struct event *event = event_lookup(enqueue->wait_list[i]);
            if (event)
                demand_queue(event->need.queue, event->need.pos);
        }
        flush_and_unlock();
    }
    return driver_api(driver_needed_for(enqueue->call) ? driver_of_queue(enqueue->handle) : NULL,
                      enqueue->call);
}

static void end_untracked(const struct enqueue *enqueue)
{
    if (*enqueue->event) {
        lock();
        event_forget(**enqueue->event);
        unlock();
    }
    if (out_of_memory && options.inserts)
        flush_blindly(enqueue->handle);
}

static void wait_ourselves(struct enqueue *enqueue, struct enqueue_state *state)
{
    state->waits_itself = true;
    *enqueue->blocking = CL_FALSE;
    if (!*enqueue->event)
        *enqueue->event = &state->own_event;
}

static void audit_begin(const struct enqueue *enqueue, struct enqueue_state *state)
{
    audit_inputs(&state->inputs, state->queue, enqueue->wait_count, enqueue->wait_list);
    if (enqueue->kind != KIND_SIGNAL)
        audit_inputs(&state->inputs, state->queue, enqueue->semaphores.count,
                     (const cl_event *)enqueue->semaphores.handles);
}

static void begin_with_records(const struct enqueue *enqueue, struct enqueue_state *state)
{
    struct queue *queue = state->queue;
    struct command command = command_of(enqueue);
    events_recall(enqueue->wait_count, enqueue->wait_list);
    lock();
    struct addition added = edges_add(queue, enqueue->wait_count, enqueue->wait_list, &command);
    state->serial = added.serial;
    if (options.audits)
        audit_begin(enqueue, state);
    if (added.gates) {
        flush_before_gate_and_unlock(queue);
        lock();
    }
    if (!state->blocks) {
        flush_and_unlock();
        return;
    }
    state->wait =
        (struct queue_wait){state->self, true, state->inputs, .holds_queue = !state->waits_itself};
    state->inputs = NULL;
    queue_wait_begin_and_unlock(&state->wait, queue, &command);
}

const union api *enqueue_begin(struct thread *self, struct enqueue *enqueue,
                               struct enqueue_state *state)
{
    struct queue *queue = queue_find(self, enqueue->handle);
    state->self = self;
    state->queue = queue;
    state->serial = 0;
    state->inputs = NULL;
    state->waits_itself = false;
    state->blocks = enqueue->blocking && *enqueue->blocking;
    if (!enqueue->wait_list) /* the driver will say so */
        enqueue->wait_count = 0;
    if (options.kernel_dir && enqueue->kind == KIND_LAUNCH)
        kernel_launching(enqueue->kernel, &enqueue->range);
    if (!queue)
        return begin_untracked(enqueue);

    /* A stack is dear, and a finding can name only a command that something waits for. */
    if (*enqueue->event || state->blocks || enqueue->kind == KIND_SIGNAL)
        enqueue->site = site_capture(enqueue->site);
    state->before = PEEK(queue->count.enqueued);
    bool (*splits)(cl_uint, const cl_event *) = queue->driver->operations.splits_blocking;
    if (state->blocks && splits && splits(enqueue->wait_count, enqueue->wait_list))
        wait_ourselves(enqueue, state);
    if (enqueue->wait_count || state->blocks || enqueue->semaphores.count)
        begin_with_records(enqueue, state);
    return queue->api;
}

static void end_refused(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error)
{
    log_trace("%s failed with error %d", api_rows[enqueue->call].name, error);
    if (!state->serial)
        return;
    lock();
    edges_retract(state->queue, state->serial);
    audit_refused(state->inputs);
    if (state->blocks)
        queue_wait_end_and_unlock(&state->wait, error, 0);
    else
        flush_and_unlock();
}

/* A semaphore's record is an event's, under the semaphore's handle: the latest signal. */
static void audit_end(const struct enqueue *enqueue, struct enqueue_state *state, position pos)
{
    struct need need = {state->queue, NULL, pos, 0, command_of(enqueue)};
    audit_enqueued(&need, state->inputs, enqueue->wait_count);
    for (cl_uint i = 0; enqueue->kind == KIND_SIGNAL && enqueue->semaphores.handles &&
                        i < enqueue->semaphores.count;
         i++)
        name_command(enqueue->semaphores.handles[i], state->queue, pos, need.command);
}

/* Others wait for a signal, or for what a command buffer holds, in ways that no event shows. */
static bool is_demanded_at_once(const struct enqueue *enqueue, struct queue *queue)
{
    bool (*after_enqueue)(struct queue *, enum call_kind) = queue->driver->operations.after_enqueue;
    return (after_enqueue && after_enqueue(queue, enqueue->kind)) || options.mode == MODE_EAGER ||
           enqueue->kind == KIND_SIGNAL || enqueue->kind == KIND_COMMAND_BUFFER ||
           PEEK(out_of_memory);
}

void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error)
{
    struct queue *queue = state->queue;
    if (error != CL_SUCCESS) {
        end_refused(enqueue, state, error);
        return;
    }
    if (!queue) {
        end_untracked(enqueue);
        return;
    }

    position pos = count_command(queue, enqueue->kind == KIND_LAUNCH, state->before);
    if (enqueue->kind == KIND_LAUNCH &&
        PEEK(queue->launches.signature) !=
            launch_signature(enqueue->kernel, enqueue->site, &enqueue->range))
        launches_begin_run(queue, pos, enqueue->kernel, enqueue->site, &enqueue->range);
    activate(queue);
    cl_event *event = *enqueue->event;
    if (state->waits_itself) {
        /* As in the driver's own blocking call, a failure from here on is not reported. */
        real.clWaitForEvents(1, event);
        if (event == &state->own_event) {
            real.clReleaseEvent(*event);
            event = NULL;
        }
    }
    bool at_once = is_demanded_at_once(enqueue, queue);
    if (!event && !state->blocks && !at_once && !options.audits && !enqueue_is_opaque(enqueue))
        return;

    lock();
    if (enqueue_is_opaque(enqueue))
        queue->opaque = (struct need){queue, NULL, pos, 0, command_of(enqueue)};
    if (event && !name_command(*event, queue, pos, command_of(enqueue)))
        at_once = true;
    if (options.audits)
        audit_end(enqueue, state, pos);
    if (state->blocks) {
        queue_wait_end_and_unlock(&state->wait, error, pos);
        return;
    }
    if (at_once)
        demand_queue(queue, pos);
    flush_and_unlock();
}
