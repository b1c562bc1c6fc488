/* Oclgrind. Its clFlush runs the commands and their callbacks on the caller, spins on an unset user
 * event, and is not thread-safe. So it is flushed only up to a gate, and by the timer only for
 * a callback or a read near one. */
#include "drivers/rules.h"
#include "drivers/turns.h"
#include "model/callback.h"
#include "model/event.h"
#include "model/gate.h"
#include "model/thread.h"
#include "os/lock.h"
#include "os/memory.h"

/* A thread that has enqueued nothing for this long is taken to have left the driver to others. */
#define IDLE_MS 200

/* A marker just before a gated command. Waiting for it runs what a flush could not. */
struct checkpoint {
    position pos;
    cl_event marker;
    struct checkpoint *prev, *next;
};

/* A queue's driver_state. */
struct state {
    struct checkpoint *checkpoints;
    bool flush_deferred; /* the program's own, which any thread may therefore make */
};

/* The last to enqueue. */
static pid_t user_thread;
static uint64_t used_ms;

static struct state *state_of(struct queue *queue)
{
    if (!queue->driver_state && (queue->driver_state = allocate(sizeof(struct state))))
        *(struct state *)queue->driver_state = (struct state){0};
    return queue->driver_state;
}

static bool has_native_kernel(const struct queue *queue)
{
    return queue->opaque.queue && !need_has_ended(&queue->opaque);
}

/* Whether the queue, or any that it might depend on, has this. */
static bool may_reach(const struct queue *queue, bool (*has)(const struct queue *queue))
{
    bool may = has(queue);
    for (const struct queue *other = NULL; queue->edges.list && (other = queue_next(other));)
        may |= has(other);
    return may;
}

static bool may_call_back(const struct queue *queue)
{
    return callback_destructors_due || may_reach(queue, queue_has_callbacks);
}

static bool query_may_deadlock(const struct queue *queue)
{
    return may_call_back(queue) || may_reach(queue, has_native_kernel);
}

/* A program may watch the target of a read, so that is run now. But the flush may run the program's
 * own code, which may need this thread to go on first. A callback can be left to the timer, since
 * the program gets its turns during one; a native kernel cannot. */
static bool after_enqueue(struct queue *queue, enum call_kind kind)
{
    user_thread = thread_self->id;
    used_ms = now_ms();
    if (kind != KIND_READS || !options.delay_ms || may_reach(queue, has_native_kernel))
        return false;
    if (!may_call_back(queue))
        return true;
    queue->guess.left_to_timer = queue->count.enqueued;
    turns_begin();
    return false;
}

/* Such a thread only spins on their statuses. */
static bool waits_for_user_events_alone(const struct thread *thread)
{
    bool alone = thread->wait.waiting && thread->wait.count && !thread->wait.more_needs;
    for (unsigned i = 0; alone && i < thread->wait.count; i++)
        alone = thread->wait.needs[i].user;
    return alone;
}

/* A query only reads a status, so one thread's polling does not keep another of the
 * program's from flushing. */
static bool is_in_use(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        const struct api_row *call = PEEK(thread->call);
        bool counts = call && (call->kind != KIND_QUERY || thread_self->is_ours);
        if (thread != thread_self &&
            (thread->flushing || (counts && !waits_for_user_events_alone(thread))))
            return true;
    }
    return false;
}

static enum flush_plan plan_flush(const struct queue *queue)
{
    const struct state *state = queue->driver_state;
    if (queue->demand.flushed + 1 >= gate_position(queue))
        return FLUSH_NOT_YET;
    if (is_in_use() || (out_of_memory && user_events_unset))
        return FLUSH_LEAVE_DUE;
    if (thread_self == &thread_nobody || thread_self->is_ours)
        return turns_let_courier_begin() ? FLUSH_HERE : FLUSH_LEAVE_DUE;
    bool is_mine = (state && state->flush_deferred) || thread_self->id == user_thread ||
                   !thread_is_alive(user_thread) || now_ms() - used_ms >= IDLE_MS;
    return is_mine ? FLUSH_HERE : FLUSH_LEAVE_DUE;
}

static struct checkpoint *take_checkpoints(struct state *state, position until)
{
    struct checkpoint *taken = NULL, *checkpoint;
    while (state && (checkpoint = state->checkpoints) && checkpoint->pos <= until) {
        DL_DELETE(state->checkpoints, checkpoint);
        DL_APPEND(taken, checkpoint);
    }
    return taken;
}

static void release_checkpoints(const struct driver *driver, struct checkpoint *checkpoints)
{
    struct checkpoint *checkpoint, *next;
    DL_FOREACH_SAFE (checkpoints, checkpoint, next) {
        driver->api->clReleaseEvent(checkpoint->marker);
        deallocate(checkpoint);
    }
}

static cl_int flush(cl_command_queue handle, struct submission *submission)
{
    const struct driver *driver = submission->queue->driver;
    bool stops_at_gate = submission->open_pos < submission->pos;
    lock();
    struct state *state = submission->queue->driver_state;
    struct checkpoint *passed = take_checkpoints(state, submission->open_pos);
    if (state && !stops_at_gate)
        state->flush_deferred = false;
    unlock();

    cl_int error = CL_SUCCESS;
    if (!stops_at_gate)
        error = driver->api->clFlush(handle);
    else if (passed)
        driver->api->clWaitForEvents(1, &passed->prev->marker);
    submission->pos = submission->open_pos;
    release_checkpoints(driver, passed);
    return error;
}

/* It would spin on a user event that this thread may be about to set. */
static bool defers_flush(struct queue *queue)
{
    bool gated = queue->gate.edge || (out_of_memory && user_events_unset);
    struct state *state = gated ? state_of(queue) : NULL;
    if (state)
        state->flush_deferred = true;
    return gated;
}

static void before_gate(struct queue *queue, cl_command_queue handle)
{
    lock();
    position pos = queue->count.enqueued;
    struct state *state = pos > queue->demand.flushed ? state_of(queue) : NULL;
    struct checkpoint *spent = take_checkpoints(state, queue->demand.flushed);
    unlock();
    release_checkpoints(queue->driver, spent);

    struct checkpoint *checkpoint = state ? allocate(sizeof *checkpoint) : NULL;
    if (!checkpoint || !(checkpoint->marker = marker_enqueue(queue->driver, handle))) {
        deallocate(checkpoint);
        return;
    }
    checkpoint->pos = pos;
    lock();
    DL_APPEND(state->checkpoints, checkpoint);
    unlock();
}

static void before_release(const struct driver *driver, void *state)
{
    release_checkpoints(driver, take_checkpoints(state, NEVER));
    deallocate(state);
}

/* A wait runs only what its event needs. */
static bool wait_skips_commands(const struct queue *queue)
{
    return queue->out_of_order;
}

/* It drops a callback on a completed event, and our flushes complete events early. */
static cl_int set_callback(const struct driver *driver, cl_event event, cl_int status,
                           event_callback callback, void *data)
{
    cl_int now = event_status(driver, event);
    if (now > CL_COMPLETE)
        return BELOW(thread_self, clSetEventCallback)(event, status, callback, data);
    callback(event, now < 0 ? now : status, data);
    return CL_SUCCESS;
}

void oclgrind_adapt(struct driver *driver)
{
    plain_adapt(driver);
    struct operations *operations = &driver->operations;
    operations->guesses = GUESS_FOR_CALLBACKS;
    operations->flushes_overlap = false;
    operations->takes_turns = true;
    operations->plan_flush = plan_flush;
    operations->flush = flush;
    operations->may_flush_blindly = flush_blindly_if_no_gates;
    operations->defers_flush = defers_flush;
    operations->before_gate = before_gate;
    operations->after_enqueue = after_enqueue;
    operations->wait_skips_commands = wait_skips_commands;
    operations->query_may_deadlock = query_may_deadlock;
    operations->set_callback = set_callback;
    operations->before_release = before_release;
}
