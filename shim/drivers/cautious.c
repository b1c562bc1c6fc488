/* The rules for a driver that we do not know.
 *
 * OpenCL never promises that clFlush returns promptly. Some drivers' waits for user events, or for
 * the commands to end, and may hold the queue's lock meanwhile; some run callbacks under that lock.
 * So the program's thread makes a flush only if nothing that it might wait for is up to the
 * program. */
#include "drivers/rules.h"
#include "model/edges.h"
#include "model/event.h"
#include "model/gate.h"
#include "model/thread.h"
#include "os/lock.h"
#include "os/memory.h"

#define DRAIN_MS 20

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

/* Another thread may add a command that needs the very queue which this one is about to submit. */
static bool may_close_cycle(void)
{
    const struct thread *self = thread_self, *other = self->wait.waiting ? threads : NULL;
    while (other && (other->id == self->id || other->is_ours))
        other = other->next;
    return other;
}

static enum flush_plan plan_flush(const struct queue *queue)
{
    if (queue->gate.sent)
        return plan_behind_gate(queue);
    bool may_block = thread_in_callback(thread_self) || queue_has_callbacks(queue) ||
                     queue->demand.blocked || edges_unflushed_input(queue) ||
                     may_have_unseen_gate() || may_close_cycle();
    return may_block ? FLUSH_ELSEWHERE : FLUSH_HERE;
}

static bool is_being_enqueued_on(cl_command_queue handle)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        const struct api_row *call = PEEK(thread->call);
        if (call && call->kind >= KIND_COMMAND && PEEK(thread->object) == handle)
            return true;
    }
    return false;
}

/* Whether the driver surely holds a command that waits for a user event. During an enqueue the gate
 * may stand in the records alone. */
static bool holds_gate(cl_command_queue handle, const struct submission *submission)
{
    if (submission->open_pos >= submission->pos)
        return false;
    lock();
    const struct gate *gate = &submission->queue->gate;
    bool holds = gate->edge && submission->gate_generation == gate->generation &&
                 gate->edge->need.user && !gate->edge->need.user->being_set &&
                 !is_being_enqueued_on(handle);
    unlock();
    return holds;
}

static cl_int flush(cl_command_queue handle, struct submission *submission)
{
    bool met_gate = holds_gate(handle, submission);
    cl_int error = plain_flush(handle, submission);
    if (error == CL_SUCCESS && met_gate && holds_gate(handle, submission)) {
        lock();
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

/* Once the marker has ended, clFinish has nothing to wait for, unless a callback or another thread
 * has enqueued more. It is still called where it can be, for its result. */
static cl_int marker_then_finish(const struct driver *driver, struct queue *queue,
                                 cl_command_queue handle)
{
    clFinish_function below = BELOW(thread_self, clFinish);
    position pos = PEEK(queue->count.enqueued);
    cl_event marker = marker_enqueue(driver, handle);
    if (!marker)
        return below(handle);
    bool failed = driver->api->clWaitForEvents(1, &marker) != CL_SUCCESS || user_events_failed;
    cl_int error = failed || PEEK(queue->count.enqueued) == pos ? below(handle) : CL_SUCCESS;
    driver->api->clReleaseEvent(marker);
    return error;
}

/* A gate that another thread has added meanwhile may stay closed. */
static cl_int finish_then_marker(const struct driver *driver, struct queue *queue,
                                 cl_command_queue handle)
{
    position pos = queue ? PEEK(queue->count.enqueued) : 0;
    cl_int error = BELOW(thread_self, clFinish)(handle);
    if (error != CL_SUCCESS || (queue && !queue_runs_by_us(queue)) || has_gate_after(queue, pos))
        return error;
    cl_event marker = marker_enqueue(driver, handle);
    if (marker && !has_gate_after(queue, pos))
        driver->api->clWaitForEvents(1, &marker);
    if (marker)
        driver->api->clReleaseEvent(marker);
    return error;
}

/* For commands that an earlier flush has taken, one driver's clFinish does not wait at all, and
 * another's holds the queue's lock while it does. So after a flush of ours we wait for a marker.
 * That goes second where a command may have failed, since clFinish may return the last one's error.
 */
static cl_int finish(const struct driver *driver, struct queue *queue, cl_command_queue handle)
{
    if (queue && queue_runs_by_us(queue) && !user_events_failed)
        return marker_then_finish(driver, queue, handle);
    return finish_then_marker(driver, queue, handle);
}

/* We flushed for a query. Then the program flushed too, apart from this release, and saw the work
 * end. */
bool drained_by_program(const struct queue *queue)
{
    const struct demand *demand = &queue->demand;
    return demand->reason == FOR_QUERY && demand->by_program - demand->by_program_before > 1 &&
           demand->finished >= queue->count.enqueued;
}

/* On one driver only an unfinished command keeps a released queue alive for its events, and our
 * flush may have left none. On others the last release waits, and programs rely on that. So it is
 * put off only for a queue that has drained. */
static bool puts_off_release(struct queue *queue, cl_command_queue handle)
{
    lock();
    const struct demand *demand = &queue->demand;
    bool exposed = demand->inserted > demand->waited && queue->count.last_event > demand->waited &&
                   !drained_by_program(queue);
    bool drained = demand->finished >= queue->count.enqueued;
    bool may_ask = !queue->gate.edge && plan_flush(queue) == FLUSH_HERE;
    unlock();
    return exposed &&
           (drained || (may_ask && driver_drains(queue->driver, handle, now_ms() + DRAIN_MS)));
}

const struct operations cautious_operations = {
    .guesses = GUESS_ALWAYS,
    .plan_flush = plan_flush,
    .flush = flush,
    .may_flush_blindly = flush_blindly_always,
    .finish = finish,
    .enqueue_1_1 = enqueue_1_1,
    .puts_off_release = puts_off_release,
};

void cautious_adapt(UNUSED struct driver *driver)
{
}
