#include "calls/enqueue.h"

#include "flush/flush.h"
#include "flush/timer.h"
#include "log/log.h"
#include "model/edges.h"
#include "model/gate.h"

void enqueue_activate(struct queue *queue)
{
    lock();
    timer_activate(queue);
    unlock();
}

/* Locked. When memory has run out, the next flush_and_unlock() demands every queue. */
static void name_command(struct thread *self, cl_event handle, const struct need *need)
{
    struct event *event = event_claim(self, handle);
    if (LIKELY(event))
        event->need = *need;
}

void enqueue_name_event(struct thread *self, cl_event handle, const struct need *need)
{
    lock();
    name_command(self, handle, need);
    flush_and_unlock();
}

/* Nothing will follow the dependencies of a queue that we have no record of, so do it now. */
static void begin_untracked(const struct enqueue *enqueue)
{
    if (!enqueue->wait_count)
        return;
    lock();
    for (cl_uint i = 0; i < enqueue->wait_count && enqueue->wait_list[i]; i++) {
        const struct event *event = event_lookup(enqueue->wait_list[i]);
        if (event)
            demand_queue(event->need.queue, event->need.pos);
    }
    flush_and_unlock();
}

static void end_untracked(struct thread *self, const struct enqueue *enqueue)
{
    if (*enqueue->event) {
        lock();
        event_forget(**enqueue->event);
        unlock();
    }
    if (out_of_memory && options.inserts)
        flush_blindly(thread_library(self), enqueue->handle);
}

static bool is_serial(const struct enqueue *enqueue)
{
    return options.mode == MODE_SERIAL && enqueue->kind == KIND_LAUNCH;
}

/* Makes sure of an event to wait for, where the library is to do the waiting. */
static void prepare_own_wait(struct enqueue *enqueue, struct enqueue_state *state)
{
    const struct driver *driver = state->queue->driver;
    const struct operations *operations = &driver->operations;
    state->waits_itself =
        state->blocks && operations->splits_blocking &&
        operations->splits_blocking(driver, enqueue->wait_count, enqueue->wait_list);
    if (state->waits_itself)
        *enqueue->blocking = CL_FALSE;
    if ((state->waits_itself || is_serial(enqueue)) && !*enqueue->event)
        *enqueue->event = &state->own_event;
}

void enqueue_begin(struct thread *self, struct enqueue *enqueue, struct enqueue_state *state)
{
    struct queue *queue = state->queue = queue_find(self, enqueue->handle);
    state->self = self;
    state->serial = 0;
    state->blocks = enqueue->blocking && *enqueue->blocking;
    if (!enqueue->wait_list) /* the driver will say so */
        enqueue->wait_count = 0;
    if (enqueue->kind == KIND_LAUNCH)
        OBSERVE(launching, (&(struct launch){enqueue->kernel, enqueue->site, enqueue->range}));
    if (!queue) {
        begin_untracked(enqueue);
        return;
    }

    prepare_own_wait(enqueue, state);
    if (*enqueue->event || state->blocks || enqueue->kind == KIND_SIGNAL ||
        enqueue->kind == KIND_COMMAND_BUFFER)
        OBSERVE(locate, (&enqueue->site));
    state->before = PEEK(queue->count.enqueued);
    if (!enqueue->wait_count && !state->blocks && !enqueue->objects.count)
        return;

    struct command command = {&api_rows[enqueue->call], enqueue->site, enqueue->kernel};
    events_recall(self, enqueue->wait_count, enqueue->wait_list);
    lock();
    struct addition added = edges_add(queue, enqueue->wait_count, enqueue->wait_list, &command);
    state->serial = added.serial;
    OBSERVE(enqueuing, (self, queue, enqueue));
    if (added.gates)
        flush_before_gate_relocking(queue);
    if (state->blocks) {
        state->wait.self = self;
        state->wait.adds_command = true;
        state->wait.holds_queue = !state->waits_itself;
        queue_wait_begin_and_unlock(&state->wait, queue, &command);
    } else {
        flush_and_unlock();
    }
}

static void end_refused(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error)
{
    log_trace("%s failed with error %d", api_rows[enqueue->call].name, error);
    if (!state->serial)
        return;
    lock();
    edges_retract(state->queue, state->serial);
    OBSERVE(enqueued, (state->self, NULL, enqueue));
    if (state->blocks)
        queue_wait_end_and_unlock(&state->wait, error, 0);
    else
        flush_and_unlock();
}

/* Others wait for a signal, or for what a command buffer holds, in ways that no event shows. */
static bool is_demanded_at_once(const struct enqueue *enqueue, const struct need *need)
{
    struct queue *queue = need->queue;
    bool (*after_enqueue)(struct queue *, enum call_kind) = queue->driver->operations.after_enqueue;
    return (after_enqueue && after_enqueue(queue, enqueue->kind)) || options.mode == MODE_EAGER ||
           enqueue->kind == KIND_SIGNAL || enqueue->kind == KIND_COMMAND_BUFFER ||
           PEEK(out_of_memory) ||
           (options.flush_every && need->pos >= queue->demand.demanded + options.flush_every);
}

/* A semaphore or a command buffer has an event's record under its own handle, for the latest
 * command that signalled or ran it. */
static void name_objects(struct thread *self, const struct enqueue *enqueue,
                         const struct need *need)
{
    bool names = enqueue->kind == KIND_SIGNAL || enqueue->kind == KIND_COMMAND_BUFFER;
    for (cl_uint i = 0; names && enqueue->objects.handles && i < enqueue->objects.count; i++)
        name_command(self, enqueue->objects.handles[i], need);
}

static void tell_return(const struct enqueue *enqueue, const struct need *ended)
{
    if (is_serial(enqueue))
        OBSERVE(launch_returns, (ended));
}

void enqueue_end(const struct enqueue *enqueue, struct enqueue_state *state, cl_int error)
{
    struct thread *self = state->self;
    struct queue *queue = state->queue;
    if (error != CL_SUCCESS || !queue) {
        if (error != CL_SUCCESS)
            end_refused(enqueue, state, error);
        else
            end_untracked(self, enqueue);
        tell_return(enqueue, NULL);
        return;
    }

    const union api *api = queue->driver->api;
    struct launch launch = enqueue_launch(enqueue);
    struct need need =
        enqueue_need(queue, enqueue_count(queue, enqueue, &launch, state->before), enqueue);
    cl_event *event = *enqueue->event;
    if (state->waits_itself) /* as in the driver's own blocking call, a failure now is not reported
                              */
        api->clWaitForEvents(1, event);

    lock();
    if (event && event != &state->own_event) {
        POKE(queue->count.last_event, need.pos);
        name_command(self, *event, &need);
    }
    name_objects(self, enqueue, &need);
    if (enqueue_is_opaque(enqueue))
        queue->opaque = need;
    OBSERVE(enqueued, (self, &need, enqueue));
    bool at_once = is_demanded_at_once(enqueue, &need);
    if (queue->guess.left_to_timer >= need.pos)
        timer_activate(queue);
    if (at_once && !state->blocks)
        demand_queue(queue, need.pos);
    bool waited = false;
    if (state->blocks)
        queue_wait_end_and_unlock(&state->wait, error, need.pos);
    else if (event && is_serial(enqueue))
        waited = launch_wait_and_unlock(self, &need, *event);
    else
        flush_and_unlock();
    if (event == &state->own_event)
        api->clReleaseEvent(*event);
    tell_return(enqueue, waited ? &need : NULL);
}
