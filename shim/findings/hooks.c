/* Joins the findings to the cure's hooks. */
#include <unistd.h>

#include "findings/audit.h"
#include "findings/finding.h"
#include "findings/ledger.h"
#include "flush/counts.h"

static pid_t process; /* the one whose findings are counted */

static void first_call(bool forked)
{
    if (!forked && options.mode != MODE_OFF)
        site_start(findings_are_sought() || options.mode == MODE_SERIAL);
    finding_start();
}

static void forked(void)
{
    process = getpid();
    finding_after_fork();
    audit_after_fork();
}

static void call_begins(struct thread *self, const struct api_row *call)
{
    if (options.mode == MODE_CHECK)
        audit_call(self, call);
}

static void thread_ends(struct thread *self)
{
    call_begins(self, NULL);
}

static void locate(call_site *site)
{
    *site = site_capture_stack(*site);
}

static struct debt *take_inputs(struct thread *self)
{
    struct debt *inputs = audit_of(self)->inputs;
    audit_of(self)->inputs = NULL;
    return inputs;
}

static void enqueuing(struct thread *self, struct queue *queue, const struct enqueue *enqueue)
{
    struct debt **inputs = &audit_of(self)->inputs;
    audit_inputs(inputs, queue, enqueue->wait_count, enqueue->wait_list);
    if (enqueue->call == API_clEnqueueWaitSemaphoresKHR)
        audit_inputs(inputs, queue, enqueue->objects.count,
                     (const cl_event *)enqueue->objects.handles);
}

static void enqueued(struct thread *self, const struct need *need, const struct enqueue *enqueue)
{
    if (need)
        audit_enqueued(need, take_inputs(self), enqueue->wait_count);
    else
        audit_refused(take_inputs(self));
}

static void queue_wait_begins(struct thread *self, struct queue *queue, const struct command *call,
                              bool adds_command)
{
    audit_of(self)->claim = audit_queue_wait(queue, call, adds_command, take_inputs(self));
}

static void event_wait_begins(struct thread *self, cl_uint count, const cl_event *events,
                              const struct command *call)
{
    audit_of(self)->claim = audit_event_wait(count, events, call);
}

static void wait_ends(struct thread *self, bool refused)
{
    struct claim *claim = audit_of(self)->claim;
    audit_of(self)->claim = NULL;
    judge_wait_relocking(claim, refused);
}

static void answering(struct event *event, const struct command *call, cl_int *status)
{
    if (audit_status(event, call, *status <= CL_COMPLETE))
        *status = CL_QUEUED;
}

static void queried(struct thread *self, struct event *event, const struct command *call,
                    cl_int status, UNUSED bool is_news)
{
    if (call->call == &api_rows[API_clGetEventProfilingInfo])
        audit_times_relocking(self, event, call, status == CL_COMPLETE);
}

static void callback_due(struct callback *callback, cl_int status, bool *delayed,
                         callback_delivery *run)
{
    lock();
    *delayed = audit_callback_due(callback, status, run);
    unlock();
}

void findings_start(void)
{
    process = getpid();
    if (!findings_are_sought()) {
        observer_add(&(struct observer){.first_call = first_call});
        return;
    }
    observer_add(&(struct observer){
        .first_call = first_call,
        .forked = forked,
        .tick = audit_overdue_waits,
        .call_begins = call_begins,
        .thread_ends = thread_ends,
        .locate = locate,
        .locate_rare = locate,
        .queue_created = ledger_open,
        .queue_flushed = audit_flush,
        .queue_released = audit_release,
        .enqueuing = enqueuing,
        .enqueued = enqueued,
        .queue_wait_begins = queue_wait_begins,
        .queue_wait_ends = audit_queue_wait_end,
        .event_wait_begins = event_wait_begins,
        .wait_ends = wait_ends,
        .answering = answering,
        .queried = queried,
        .event_released = audit_event_released,
        .user_event_setting = audit_user_event_set,
        .callback_set = audit_callback_set,
        .callback_due = callback_due,
        .callback_ends = audit_callback_done,
    });
    thread_detours |= DETOUR_FINDINGS;
    if (options.inserts)
        events_count_references();
}

/* That a process saw no OpenCL is said now, because programs close stderr in their exit handlers.
 */
void findings_exit(bool saw_opencl, bool records_are_whole)
{
    if (records_are_whole && !PEEK(thread_self->call))
        thread_ends(thread_self);
    else if (!saw_opencl && options.log >= LOG_INFO && options.launched == getpid())
        finding_summary_unused();
}

void findings_unload(bool records_are_whole)
{
    if (process !=
        getpid()) /* a child that has lost the records, whose findings are its parent's */
        finding_count = 0;
    if (records_are_whole && findings_are_sought() && lock_or_give_up()) {
        audit_exit_relocking();
        unlock();
        finding_summary(flush_total());
    }
}
