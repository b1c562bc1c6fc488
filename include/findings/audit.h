/* Where the program's calls are shown to the auditors, which decide what is a finding.
 *
 * In check mode they act as the strictest driver that OpenCL allows, and see whether the program
 * still gets on. In the other modes they alter nothing, and judge from the calls alone.
 * hooks.c calls these, with the lock held unless they say otherwise. */
#ifndef CLAUTOFLUSH_FINDINGS_AUDIT_H
#define CLAUTOFLUSH_FINDINGS_AUDIT_H

#include "findings/notes.h"

/* audit.c: queues and enqueues. */

void audit_queue_created(struct queue *queue);
void audit_flush(struct queue *queue);
void audit_release(struct queue *queue, bool last);
void audit_enqueuing(struct thread *self, struct queue *queue, const struct enqueue *enqueue);
void audit_enqueued(struct thread *self, const struct need *need, const struct enqueue *enqueue);

/* What the command that the thread is enqueuing waits for. The caller takes over the list. */
static inline struct dependency *audit_take_inputs(struct thread *self)
{
    struct dependency *inputs = audit_of(self)->inputs;
    audit_of(self)->inputs = NULL;
    return inputs;
}

/* Unlocked, in check mode: the thread begins this call. With NULL, it or the process is ending. */
void audit_call(struct thread *self, const struct api_row *call);

/* Before the exit handlers. */
void audit_exit_begins(void);

/* After them: makes the last findings, and unlocks until all have been printed. */
void audit_exit_relocking(void);
void audit_after_fork(void);

/* waits.c: a wait relies on all that it waits for. */

/* Makes the findings of waits that have not returned within their grace. */
void audit_overdue_waits(uint64_t *nap_ms);

void audit_queue_wait(struct thread *self, struct queue *queue, const struct command *call,
                      bool adds_command);
void audit_queue_wait_end(struct queue *queue, position pos);
void audit_event_wait(struct thread *self, cl_uint count, const cl_event *events,
                      const struct command *call);

/* In check mode, this unlocks for as long as a strict driver might yet have kept the thread
 * waiting. */
void audit_wait_end_relocking(struct thread *self, bool refused);

/* queries.c: a query may be idle curiosity. */

/* Returns whether the program is to be told CL_QUEUED instead of the driver's answer. */
bool audit_status(struct event *event, const struct command *call, bool ended);

/* A query for profiling times, which are never withheld. In check mode it unlocks as a wait does.
 */
void audit_times_relocking(struct thread *self, struct event *event, const struct command *call,
                           bool ended);
void audit_event_released(const struct event *event);

/* callbacks.c and delayed.c: so may a callback. */

typedef void callback_delivery(struct callback *callback, cl_event event, cl_int status);

/* Unlocks, for a bounded time, while callbacks are being set faster than they are delivered. */
void await_deliverer_relocking(void);

void audit_callback_set(struct callback *callback, cl_event handle);

/* The driver has called. Returns whether the callback is delayed. */
bool audit_callback_due(struct callback *callback, cl_int status, callback_delivery *deliver);

/* The callback has returned, or the driver has refused it. */
void audit_callback_done(struct callback *callback);
void audit_user_event_set(struct thread *self);

/* leftovers.c: a memory object's destructor callback is about to run. */
void audit_destructor_runs(void);

#endif
