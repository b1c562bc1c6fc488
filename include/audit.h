/* Judges the program by its own flushes, so that neither ours nor the driver's habits change the
 * findings. Call these with the records locked, and only if options.audits. */
#ifndef CLAUTOFLUSH_AUDIT_H
#define CLAUTOFLUSH_AUDIT_H

#include "findings/finding.h"
#include "records.h"

/* ledger.c: what each queue has flushed, and what it needs from the others. */

/* The program flushes the queue. Returns the watermark as it was. */
position ledger_flush(struct queue *queue);

/* The command that is about to join the queue waits for `need`. */
void ledger_borrow(struct queue *queue, const struct need *need, const struct command *waiter,
                   uint64_t serial);
void ledger_retract(struct queue *queue, uint64_t serial);
void ledger_clear(struct queue *queue);

/* Whether it is plain, with no walk, that the need is owed no flush. */
bool ledger_is_clear(const struct need *need);

/* `call` relies on `need`. Adds a finding for each queue that is owed a flush, `own` being the kind
 * for the need's own queue, and then excuses them, so that one omission counts once. */
void ledger_collect(const struct need *need, const struct command *call, enum finding_kind own);

/* audit.c: when the program relies on an event. */

void audit_event(cl_event handle, const struct need *need); /* a zeroed need for a user event */
void audit_reference(cl_event handle, int change);
void audit_enqueue(struct queue *queue, uint64_t serial, cl_uint count, const cl_event *events,
                   const struct command *waiter);
void audit_release_queue(struct queue *queue, bool last);
void audit_query(cl_event handle, const struct command *call, bool complete);
void audit_at_exit(void);

/* A wait on the whole queue has ended, having flushed it up to `pos`. */
void audit_waited(struct queue *queue, position pos, bool succeeded);

/* Returns whether a user event is involved. If so, call audit_passed_user_event after the wait. */
bool audit_wait_for_events(cl_uint count, const cl_event *events, const struct command *call);
void audit_passed_user_event(void);

/* May put a callback of ours in front of the program's. Say so if the driver then refuses it. */
void audit_callback(cl_event handle, const struct command *call, event_callback *callback,
                    void **data);
void audit_callback_failed(event_callback callback, void *data);
void audit_sets_user_event(void);

#endif
