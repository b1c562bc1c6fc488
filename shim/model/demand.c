#include "model/demand.h"

#include "model/edges.h"
#include "model/gate.h"
#include "model/thread.h"

struct queue *demand_due, *demand_active;
_Atomic uint64_t demand_completions;

void demand_mark_due(struct queue *queue)
{
    ASSERT_LOCKED();
    if (demand_is_unmet(queue) && !queue->demand.due_prev && options.inserts)
        DL_PREPEND2(demand_due, queue, demand.due_prev, demand.due_next);
}

void demand_leave_due(struct queue *queue)
{
    ASSERT_LOCKED();
    DL_DELETE2(demand_due, queue, demand.due_prev, demand.due_next);
    queue->demand.due_prev = NULL;
}

void demand_hasten(struct queue *queue)
{
    ASSERT_LOCKED();
    demand_leave_due(queue);
    demand_mark_due(queue);
}

void demand_activate(struct queue *queue)
{
    ASSERT_LOCKED();
    if (!queue->handle)
        return;
    if (!queue->demand.active_prev)
        DL_APPEND2(demand_active, queue, demand.active_prev, demand.active_next);
    queue->demand.active = true;
}

/* An enqueue raises `enqueued` and then reads `active`; we do the reverse. One of us sees the
 * other, so no command is left off the list. */
void demand_deactivate(struct queue *queue)
{
    ASSERT_LOCKED();
    struct demand *demand = &queue->demand;
    if (!demand->active_prev)
        return;
    demand->active = false;
    if (queue->handle && queue->count.enqueued > demand->demanded) {
        demand->active = true;
    } else {
        DL_DELETE2(demand_active, queue, demand.active_prev, demand.active_next);
        demand->active_prev = NULL;
    }
}

void demand_hide_from_timer(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->demand.active = false;
}

/* The timer has no call to show. */
static enum flush_reason present_reason(const struct queue *queue)
{
    const struct thread *self = thread_self;
    const struct api_row *call = PEEK(self->call);
    if (self == &thread_nobody)
        return queue_has_callbacks(queue) ? FOR_CALLBACK : FOR_TIMER;
    if (self->wait.waiting)
        return FOR_WAIT;
    if (call && call->kind == KIND_QUERY)
        return FOR_QUERY;
    return call == &api_rows[API_clSetEventCallback] ? FOR_CALLBACK : FOR_PRECAUTION;
}

static bool raise_demand(struct queue *queue, position pos)
{
    if (!queue || pos <= queue->demand.demanded)
        return false;
    raise_to(&queue->demand.demanded, queue->count.enqueued);
    queue->demand.reason = present_reason(queue);
    demand_mark_due(queue);
    return true;
}

void demand_inputs(struct queue *queue)
{
    ASSERT_LOCKED();
    if (!options.inserts)
        return;
    for (struct queue *stack = NULL; queue; queue = queue_pop(&stack))
        for (const struct edge *edge; (edge = edges_take_undemanded(queue));)
            if (raise_demand(edge->need.queue, edge->need.pos))
                queue_push(&stack, edge->need.queue);
}

void demand_queue(struct queue *queue, position pos)
{
    ASSERT_LOCKED();
    if (options.inserts && raise_demand(queue, pos))
        demand_inputs(queue);
}

void demand_context(cl_context context)
{
    ASSERT_LOCKED();
    if (!options.inserts)
        return;
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (demand_active, queue, next, demand.active_next) {
        if (queue->context == context || queue_has_callbacks(queue)) {
            demand_queue(queue, queue->count.enqueued);
            demand_deactivate(queue);
        }
    }
}

void submission_begin(struct submission *submission, struct queue *queue)
{
    ASSERT_LOCKED();
    position pos = queue->count.enqueued, gate = gate_position(queue);
    *submission = (struct submission){
        queue, pos, pos < gate ? pos : gate - 1, queue->gate.generation, false, false};
    queue->demand.submissions++;
    POKE(queue->demand.by_program, PEEK(queue->demand.by_program) + 1);
    POKE(queue->demand.submitting, pos);
    if (queue->edges.undemanded)
        demand_inputs(queue);
}

void submission_insert(struct submission *submission)
{
    ASSERT_LOCKED();
    struct demand *demand = &submission->queue->demand;
    submission->inserted = true;
    POKE(demand->by_program, PEEK(demand->by_program) - 1);
    demand->by_program_before = PEEK(demand->by_program);
    demand->inserting++;
    POKE(demand->inserted, submission->pos);
}

void submission_block(struct submission *submission)
{
    ASSERT_LOCKED();
    struct demand *demand = &submission->queue->demand;
    submission->blocks = true;
    demand->blocked++;
    demand->blocked_until = submission->pos;
}

void submission_end(const struct submission *submission, bool flushed)
{
    ASSERT_LOCKED();
    struct queue *queue = submission->queue;
    struct demand *demand = &queue->demand;
    demand->submissions--;
    demand->inserting -= submission->inserted;
    if (submission->blocks && demand->blocked) { /* a fork inside the wait has reset it */
        demand->blocked--;
        demand->blocked_until = 0;
    }
    if (flushed) {
        /* If the gate moved meanwhile, the driver may have seen it closed. */
        bool lasts = submission->gate_generation == queue->gate.generation || !options.inserts;
        position pos = lasts ? submission->pos : submission->open_pos;
        raise_to(&demand->flushed, pos);
        raise_to(&demand->demanded, submission->pos);
    }
    if (LIKELY(PEEK(queue->handle)))
        demand_mark_due(queue);
    else
        queue_recycle(queue);
}

void demand_waive(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->demand.flushed = queue->demand.demanded;
}

void demand_give_up(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->demand.demanded = queue->demand.flushed;
}

void demand_unflush(struct queue *queue, position pos)
{
    ASSERT_LOCKED();
    if (options.inserts && queue->handle && queue->demand.flushed > pos)
        queue->demand.flushed = pos;
    demand_mark_due(queue);
}

void demand_retire(struct queue *queue)
{
    ASSERT_LOCKED();
    queue->demand.demanded = queue->demand.flushed = queue->count.enqueued; /* a release flushes */
    demand_deactivate(queue);
}

/* The parent's work is not the child's to flush, and the threads that were blocked are gone. */
void demand_after_fork(void)
{
    ASSERT_LOCKED();
    while (demand_due)
        demand_leave_due(demand_due);
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        demand_hide_from_timer(queue);
        queue->demand.inherited = queue->count.enqueued;
        queue->demand.blocked = 0;
        queue->demand.inserting = thread_flushes(queue);
    }
}
