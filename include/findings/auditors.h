/* What the auditors share. Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FINDINGS_AUDITORS_H
#define CLAUTOFLUSH_FINDINGS_AUDITORS_H

#include "findings/audit.h"
#include "findings/ledger.h"

static inline bool audit_is_strict(void)
{
    return options.mode == MODE_CHECK;
}

/* audit.c: reports the charges. Their commands then count as flushed, so whatever was being kept
 * waiting for those goes on. */
void audit_convict(struct charge *charges);

/* grace.c: the time that check mode gives the program to flush, once per pair of sites. */

struct sites {
    call_site unflushed, needed_by;
};

/* 0 once it has been paid. */
uint64_t grace_ms(struct sites sites);

/* It has run out. `guilty` says that this led to a finding. */
void grace_pay(struct sites sites, bool guilty);
bool grace_was_guilty(struct sites sites);

/* waits.c */

/* Unlocks until the program has paid for the need or the grace has run out. Returns the charges. */
struct charge *await_payment_relocking(const struct need *need, const struct command *call,
                                       enum finding_kind kind);
void waits_notice_flush(void);
void waits_after_fork(void);

/* queries.c */

/* The program goes on as if the answer that it was given on this queue were true. */
void queries_judge_answer(struct queue *queue);

/* The thread has gone on from a query for profiling times, and has flushed what it was going to. */
void queries_judge_suspicion(struct thread *self);

/* callbacks.c: outside check mode, the callbacks that fired on unflushed commands. */

/* Judges those of one queue, or of all; and with `setters_only`, those that set a user event. */
void callbacks_judge(const struct queue *queue, bool setters_only);
void callbacks_forget_suspects(void);

/* held.c: in check mode, the callbacks that are held back. */

void held_prepare(struct callback *callback, cl_event event);
bool held_take(struct callback *callback, cl_int status, callback_delivery *deliver);
bool held_is_late(const struct callback *callback);
void held_finish(struct callback *callback);
void held_notice_flush(void);

/* Unlocks, for a bounded time, until the callbacks that a flush has freed have run. */
void await_held_relocking(void);
void held_after_fork(void);

/* reaction.c: whether the program was waiting for a callback that is delivered late. */

/* Some time before the delivery: notes how far each thread has got. */
void reaction_sample(void);

/* Whether any thread has made a call since. */
bool reaction_saw_calls(void);

/* Just before it: these charges stand if a thread that has been quiet since the sample reacts. */
void reaction_expect(struct charge *charges, struct sites sites);

/* Just after it. */
void reaction_delivered(void);

/* Looks for a blocked thread that has woken. Returns whether it is too early to tell. */
bool reaction_poll(void);

/* The late callback sets a user event. */
void reaction_to_user_event(void);

/* The late callback sets another, which takes over the charges. */
struct charge *reaction_pass_on(void);

/* Unlocked: the thread makes a call that is no query, or ends. */
void reaction_notice_call(struct thread *self);
void reaction_after_fork(void);

#endif
