/* Joins the findings to the cure's hooks. */
#include <unistd.h>

#include "findings/audit.h"
#include "findings/finding.h"
#include "findings/report.h"
#include "findings/tally.h"
#include "flush/counts.h"

static pid_t process; /* the one whose findings are counted */
static atomic_bool has_enqueued;

static void first_call(bool forked)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    if (!forked && options.mode != MODE_OFF)
        site_start(findings_are_sought() || options.mode == MODE_SERIAL);
    if (findings_are_sought())
        resolve_prepare();
    tally_add(TALLY_USES_OPENCL, 0, 0);
}

/* A launcher that waits must learn of the first command. Calls take a detour only until then. */
static void queue_created(struct queue *queue)
{
    if (options.tally && !has_enqueued)
        thread_detours |= DETOUR_FIRST_COMMAND;
    if (findings_are_sought())
        audit_queue_created(queue);
}

static void forked(void)
{
    process = getpid();
    finding_after_fork();
    audit_after_fork();
}

static void call_begins(struct thread *self, const struct api_row *call)
{
    if (PEEK(thread_detours) & DETOUR_FIRST_COMMAND && call && call->kind >= KIND_COMMAND) {
        has_enqueued = true;
        tally_add(TALLY_ENQUEUES, 0, 0);
        thread_detours &= ~(unsigned)DETOUR_FIRST_COMMAND;
    }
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

static void callback_begins(struct callback *callback)
{
    if (callback->function || !options.delay_ms)
        return;
    lock();
    audit_destructor_runs();
    unlock();
}

void findings_start(void)
{
    process = getpid();
    if (!findings_are_sought()) {
        observer_add(&(struct observer){.first_call = first_call,
                                        .call_begins = options.tally ? call_begins : NULL,
                                        .queue_created = queue_created});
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
        .queue_created = queue_created,
        .queue_flushed = audit_flush,
        .queue_released = audit_release,
        .enqueuing = audit_enqueuing,
        .enqueued = audit_enqueued,
        .queue_wait_begins = audit_queue_wait,
        .queue_wait_ends = audit_queue_wait_end,
        .event_wait_begins = audit_event_wait,
        .wait_ends = audit_wait_end_relocking,
        .answering = answering,
        .queried = queried,
        .event_released = audit_event_released,
        .user_event_setting = audit_user_event_set,
        .callback_set = audit_callback_set,
        .callback_due = callback_due,
        .callback_begins = callback_begins,
        .callback_ends = audit_callback_done,
    });
    if (options.inserts)
        events_count_references();
}

/* That a process saw no OpenCL is said now, because programs close stderr in their exit handlers.
 */
void findings_exit(bool saw_opencl, bool records_are_whole)
{
    if (records_are_whole && findings_are_sought() && lock_or_give_up()) {
        audit_exit_begins();
        unlock();
    }
    if (records_are_whole && !PEEK(thread_self->call))
        thread_ends(thread_self);
    else if (!saw_opencl && options.log >= LOG_INFO && options.launched == getpid())
        finding_summary_unused();
}

void findings_unload(bool records_are_whole)
{
    /* A child that has lost the records has only its parent's findings. */
    if (process != getpid())
        finding_count = 0;
    if (records_are_whole && findings_are_sought() && lock_or_give_up()) {
        audit_exit_relocking();
        unlock();
        finding_summary(flush_total());
    }
}
