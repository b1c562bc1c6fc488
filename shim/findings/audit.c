/* Keeps the ledgers in step with the program's queues and enqueues. */
#include "findings/auditors.h"
#include "findings/standstill.h"
#include "kernels/kernels.h"
#include "os/lock.h"
#include "os/memory.h"
#include "sites/names.h"

struct creation {
    struct job job;
    struct queue *queue;
};

/* This runs on the creating thread, before the program has the handle. */
static void locate_creation(struct job *job)
{
    call_site site = site_capture_stack(PEEK(thread_self->caller));
    lock();
    ledger_of(((struct creation *)job)->queue)->created_at = site;
    unlock();
    deallocate(job);
}

void audit_queue_created(struct queue *queue)
{
    ledger_open(queue);
    struct creation *creation = allocate(sizeof *creation);
    if (creation) {
        *creation = (struct creation){{.run = locate_creation}, queue};
        lock_defer(&creation->job);
    }
}

void audit_flush(struct queue *queue)
{
    reaction_to_queue(queue);
    ledger_flush(queue, queue->count.enqueued);
    waits_notice_flush();
    delayed_notice_flush();
}

void audit_report(struct candidate *candidates)
{
    if (!candidates)
        return;
    candidates_report(candidates);
    audit_watch_calls(WATCH_FOR_GOOD, true); /* so that no thread exits before it is printed */
    standstill_forget();
    waits_notice_flush();
    delayed_notice_flush();
}

void audit_release(struct queue *queue, bool last)
{
    if (last) {
        queries_judge_answer(queue);
        callbacks_judge(queue, false);
        leftovers_at_release(queue);
    }
    audit_flush(queue);
}

static void add_inputs(struct thread *self, struct queue *queue, cl_uint count,
                       const cl_event *handles)
{
    struct ledger *ledger = ledger_of(queue);
    for (cl_uint i = 0; handles && i < count && handles[i]; i++) {
        const struct event *event = event_find(self, handles[i]);
        const struct queue *producer = event ? event->need.queue : NULL;
        if (!event || (producer == queue && !(queue->out_of_order && ledger->dependencies)))
            continue;
        ledger->behind_user_event |= !producer || ledger_of(producer)->behind_user_event;
        struct work work = event_work(event);
        dependencies_add(&audit_of(self)->inputs, &work, queue->id);
    }
}

void audit_enqueuing(struct thread *self, struct queue *queue, const struct enqueue *enqueue)
{
    add_inputs(self, queue, enqueue->wait_count, enqueue->wait_list);
    if (enqueue->call == API_clEnqueueWaitSemaphoresKHR)
        add_inputs(self, queue, enqueue->objects.count, (const cl_event *)enqueue->objects.handles);
}

/* A tag always stands for the same name, and a handle does not. */
static const char *name_of(cl_kernel kernel)
{
    static struct known {
        uintptr_t tag;
        const char *name;
    } recent[251];
    uintptr_t tag = kernels_tag_of(kernel);
    struct known *known = &recent[tag % COUNT(recent)];
    if (known->tag != tag || tag == (uintptr_t)kernel) {
        struct kernel_info info;
        kernels_describe(kernel, &info);
        *known = (struct known){tag, name_keep(info.name)};
    }
    return known->name;
}

static const char *name_kernel(struct thread *self, const struct need *need, const cl_event *handle)
{
    const char *name = name_of(need->command.kernel);
    const struct event *event = handle ? event_find(self, *handle) : NULL;
    if (event && event->need.queue == need->queue && event->need.pos == need->pos)
        event_audit(event)->kernel = name;
    return name;
}

void audit_enqueued(struct thread *self, const struct need *need, const struct enqueue *enqueue)
{
    struct dependency *inputs = audit_take_inputs(self);
    if (!need) {
        dependencies_free(inputs);
        return;
    }
    struct queue *queue = need->queue;
    struct ledger *ledger = ledger_of(queue);
    if (ledger->answer.work.need.queue)
        queries_judge_answer(queue);
    reaction_enrol(self);
    reaction_to_queue(queue);
    const char *kernel = enqueue->kernel ? name_kernel(self, need, *enqueue->event) : NULL;
    leftovers_add(&(struct work){*need, kernel});

    enum call_kind kind = enqueue->kind;
    bool in_order = !PEEK(queue->out_of_order);
    if (!in_order && !enqueue->wait_count && ledger->dependencies &&
        (kind == KIND_MARKER || kind == KIND_BARRIER))
        dependencies_add(&inputs, &(struct work){.need = {.queue = queue, .pos = need->pos - 1}},
                         queue->id);
    if (inputs)
        ledger_depend(queue, inputs, need->pos, in_order || kind == KIND_BARRIER);
}

void audit_watch_calls(enum watch_reason reason, bool wanted)
{
    static unsigned reasons;
    reasons = wanted ? reasons | reason : reasons & ~reason;
    if (reasons && audit_is_strict())
        thread_detours |= DETOUR_FINDINGS;
    else
        thread_detours &= ~(unsigned)DETOUR_FINDINGS;
}

void audit_call(struct thread *self, const struct api_row *call)
{
    enum call_kind kind = call ? call->kind : KIND_OTHER;
    if (kind == KIND_QUERY || self == &thread_nobody)
        return;
    struct thread_audit *audit = audit_of(self);
    bool flushes = kind == KIND_EVENT_WAIT || kind == KIND_FINISH || call == &api_rows[API_clFlush];
    if (audit->long_loop || (audit->early_times && !flushes)) {
        lock();
        queries_judge(&audit->long_loop);
        if (!flushes)
            queries_judge(&audit->early_times);
        unlock();
    }
    reaction_to_call(self, call);
    if (PEEK(candidates_printing)) {
        lock();
        await_printing_relocking();
        unlock();
    }
}

void audit_exit_begins(void)
{
    reaction_to_exit();
    leftovers_before_exit();
}

void audit_exit_relocking(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        queries_judge_answer(queue);
    callbacks_judge(NULL, false);
    leftovers_at_exit();
    await_printing_relocking();
}

/* What the parent owes is the parent's to report. */
void audit_after_fork(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        ledger_flush(queue, queue->count.enqueued);
        ledger_of(queue)->delayed = 0;
    }
    audit_of(thread_self)->early_times = audit_of(thread_self)->long_loop = NULL;
    callbacks_forget_fired();
    candidates_after_fork();
    waits_after_fork();
    delayed_after_fork();
    reaction_after_fork();
    standstill_after_fork();
}
