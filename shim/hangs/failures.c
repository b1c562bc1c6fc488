/* Names a wait that has returned an error. Programs often drop the error, and then hang outside
 * OpenCL for want of the result. */
#include <stdlib.h>

#include "hangs/alarm.h"
#include "hangs/report.h"
#include "hangs/watch.h"

struct diagnosis *failures[FAILURES_KEPT];
uint64_t failure_count;

struct failure_job {
    struct job job;
    struct diagnosis *found;
};

/* It runs on the thread that waited, which is still inside that call. */
static void run_report(struct job *base)
{
    struct failure_job *job = (struct failure_job *)base;
    struct stall *stall = &job->found->stall;
    struct writer writer = {.symbols = symbols_open()};
    stall->call.site = writer_unwind(&writer, stall->call.site, &stall->anchor);
    hang_print_failure(&writer, job->found);
    symbols_close(writer.symbols);
    free(job->found);
    free(job);
}

static void defer_report(const struct diagnosis *found)
{
    struct failure_job *job = malloc(sizeof *job);
    if (!job || !(job->found = diagnosis_copy(found))) {
        free(job);
        return;
    }
    job->job.run = run_report;
    lock_defer(&job->job);
}

/* The first failures are the ones that explain the rest, so only the last place is reused. */
static void keep_for_state(const struct diagnosis *found)
{
    struct diagnosis **kept =
        &failures[failure_count < FAILURES_KEPT ? failure_count : FAILURES_KEPT - 1];
    free(*kept);
    *kept = diagnosis_copy(found);
    failure_count++;
}

void failures_add(struct thread *self, cl_int error)
{
    KEEP_ERRNO;
    const struct api_row *call = PEEK(self->call);
    if (error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || call->kind == KIND_FINISH)
        for (unsigned i = 0; i < self->wait.count; i++)
            watch_note_failure(&self->wait.needs[i]);

    /* A launch's call waits only in serial mode, whose user is looking for just such an error. */
    bool is_wanted = options.log >= (call->kind == KIND_LAUNCH ? LOG_WARN : LOG_INFO);
    bool is_reported =
        is_wanted &&
        !repeats_admit(repeats_key((unsigned)error, call, self->wait.site), 0).delay_ms;
    if (!is_reported && !options.dump_signal)
        return;
    struct need whole;
    struct stall stall = stall_of_thread(self, call, &whole);
    stall.error = error;
    const struct diagnosis *found = diagnose(&stall);
    if (options.dump_signal)
        keep_for_state(found);
    if (is_reported)
        defer_report(found);
}

void failures_after_fork(void)
{
    failure_count = 0;
}
