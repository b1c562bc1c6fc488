/* The rules for a driver that we do not know.
 *
 * OpenCL never promises that clFlush returns promptly. Some drivers' waits for user events, or for
 * the commands to end, and may hold the queue's lock meanwhile; some run callbacks under that lock.
 * So the program's thread makes a flush only if nothing that it might wait for is up to the
 * program. */
#include "base/lock.h"
#include "base/memory.h"
#include "drivers/rules.h"
#include "model/edges.h"
#include "model/event.h"
#include "model/gate.h"
#include "model/thread.h"

/* The driver's state is this address once a flush has been seen to return from behind a gate. */
static char passes_gates;

/* While a gate is closed, a flush is of use only to commands that can run before it opens. */
static enum flush_plan plan_behind_gate(const struct queue *queue)
{
    if (queue->driver->state == &passes_gates)
        return FLUSH_ELSEWHERE;
    bool could_help =
        queue->demand.flushed + 1 < gate_position(queue) || gate_may_be_overtaken(queue);
    return could_help ? FLUSH_LATE : FLUSH_NOT_YET;
}

/* A call that we do not wrap has a wait list that we do not see. */
static bool may_have_unseen_gate(void)
{
    return user_events_unset && (events_from_unknown_calls || out_of_memory);
}

static enum flush_plan plan_flush(const struct queue *queue)
{
    if (queue->gate.sent)
        return plan_behind_gate(queue);
    bool may_block = thread_self->in_callback || queue->callbacks || queue->demand.blocked ||
                     edges_unflushed_input(queue) || may_have_unseen_gate();
    return may_block ? FLUSH_ELSEWHERE : FLUSH_HERE;
}

/* Whether the flush, which has returned, surely met a command that waits for a user event. */
static bool passed_gate(const struct submission *submission)
{
    const struct queue *queue = submission->queue;
    const struct edge *gate = queue->gate.edge;
    return gate && submission->gate_generation == queue->gate.generation && gate->need.user &&
           !gate->need.user->being_set && gate->from > queue->count.unordered_until;
}

static cl_int flush(cl_command_queue handle, struct submission *submission)
{
    cl_int error = real.clFlush(handle);
    if (error == CL_SUCCESS && submission->open_pos < submission->pos) {
        lock();
        if (passed_gate(submission))
            submission->queue->driver->state = &passes_gates;
        unlock();
    }
    return error;
}

/* Whether some command after this position waits for a gate. */
static bool has_gate_after(const struct queue *queue, position pos)
{
    bool found = false;
    lock();
    if (queue && queue->gate.edge)
        for (const struct edge *edge = NULL;
             (edge = edges_before(queue, edge)) && edge->from > pos;)
            found |= need_is_gated(&edge->need);
    unlock();
    return found;
}

/* Some drivers' clFinish waits only for commands that no earlier flush has taken, so after a flush
 * of ours we wait for a marker too. It comes second, since other drivers' clFinish returns the
 * error of the last command. A gate that another thread has added meanwhile may stay closed. */
static cl_int finish(const struct driver *driver, struct queue *queue, cl_command_queue handle)
{
    position pos = queue ? PEEK(queue->count.enqueued) : 0;
    cl_int error = real.clFinish(handle);
    bool inserted = !queue || PEEK(queue->flushing.inserted) > PEEK(queue->demand.finished);
    if (error != CL_SUCCESS || !inserted || has_gate_after(queue, pos))
        return error;
    cl_event marker = marker_enqueue(driver, handle);
    if (marker && has_gate_after(queue, pos))
        real.clReleaseEvent(marker);
    else
        marker_await(marker);
    return error;
}

const struct operations cautious_operations = {
    .rules = "cautious",
    .has_timer = true,
    .plan_flush = plan_flush,
    .flush = flush,
    .may_flush_blindly = flush_blindly_always,
    .finish = finish,
    .wait_flushes_queue = plain_wait_flushes_queue,
    .set_callback = plain_set_callback,
    .enqueue_1_1 = enqueue_1_1,
};
