/* Keeps the ledgers in step with the program's queues and enqueues. */
#include "findings/auditors.h"
#include "os/lock.h"

void audit_flush(struct queue *queue)
{
    ledger_flush(queue, queue->count.enqueued);
    waits_notice_flush();
    held_notice_flush();
}

void audit_convict(struct charge *charges)
{
    if (!charges)
        return;
    charges_convict(charges);
    waits_notice_flush();
    held_notice_flush();
}

/* For a command that no call of the program's is seen to wait for. */
static void report_alone(struct need *need, enum finding_kind kind)
{
    struct charge *charge =
        ledger_is_flushed(need) ? NULL : charge_new(need, &need->command, need->queue->id, kind);
    if (charge)
        finding_add(&charge->finding);
    charges_drop(charge);
    need->queue = NULL;
}

/* The program goes on without having flushed or waited for a result that only the timer brought. */
static void note_timer(struct queue *queue)
{
    struct need *result = &ledger_of(queue)->last_result;
    if (result->queue && result->pos <= queue->guess.demanded &&
        result->pos > ledger_of(queue)->revealed)
        report_alone(result, FLUSHED_BY_TIMER);
}

void audit_release(struct queue *queue, bool last)
{
    if (last) {
        queries_judge_answer(queue);
        callbacks_judge(queue, false);
        note_timer(queue);
    }
    audit_flush(queue);
}

void audit_inputs(struct debt **inputs, struct queue *queue, cl_uint count, const cl_event *handles)
{
    for (cl_uint i = 0; handles && i < count && handles[i]; i++) {
        const struct event *event = event_lookup(handles[i]);
        const struct queue *producer = event ? event->need.queue : NULL;
        if (!event || (producer == queue && !(queue->out_of_order && ledger_of(queue)->debts)))
            continue;
        ledger_of(queue)->behind_user_event |= !producer || ledger_of(producer)->behind_user_event;
        debts_add(inputs, &event->need, queue->id);
    }
}

void audit_enqueued(const struct need *need, struct debt *inputs, bool has_wait_list)
{
    struct queue *queue = need->queue;
    struct ledger *ledger = ledger_of(queue);
    enum call_kind kind = need->command.call->kind;
    if (ledger->answer.need.queue)
        queries_judge_answer(queue);
    if (ledger->last_result.queue && ledger->last_result.command.call->kind != KIND_LAUNCH)
        note_timer(queue);
    if (options.delay_ms && (kind == KIND_LAUNCH || kind == KIND_READS || kind == KIND_MAPS))
        ledger->last_result = *need;
    if (kind == KIND_SIGNAL)
        ledger->last_signal = *need;

    bool in_order = !PEEK(queue->out_of_order);
    if (!in_order && !has_wait_list && ledger->debts &&
        (kind == KIND_MARKER || kind == KIND_BARRIER))
        debts_add(&inputs, &(struct need){.queue = queue, .pos = need->pos - 1}, queue->id);
    if (inputs)
        ledger_borrow(queue, inputs, need->pos, in_order || kind == KIND_BARRIER);
}

void audit_refused(struct debt *inputs)
{
    debts_free(inputs);
}

void audit_call(struct thread *self, const struct api_row *call)
{
    enum call_kind kind = call ? call->kind : KIND_OTHER;
    if (kind == KIND_QUERY || self == &thread_nobody)
        return;
    if (audit_of(self)->suspicion && kind != KIND_EVENT_WAIT && kind != KIND_FINISH &&
        call != &api_rows[API_clFlush]) {
        lock();
        queries_judge_suspicion(self);
        unlock();
    }
    reaction_notice_call(self);
    if (PEEK(charges_printing)) {
        lock();
        await_printing_relocking();
        unlock();
    }
}

void audit_exit_relocking(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        queries_judge_answer(queue);
    callbacks_judge(NULL, false);
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        report_alone(&ledger_of(queue)->last_signal, UNFLUSHED_SEMAPHORE);
        note_timer(queue);
    }
    await_printing_relocking();
}

/* What the parent owes is the parent's to report. */
void audit_after_fork(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        ledger_flush(queue, queue->count.enqueued);
        ledger_of(queue)->held = 0;
    }
    audit_of(thread_self)->suspicion = NULL;
    callbacks_forget_suspects();
    charges_after_fork();
    waits_after_fork();
    held_after_fork();
    reaction_after_fork();
}
