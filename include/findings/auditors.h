/* What the auditors share. Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FINDINGS_AUDITORS_H
#define CLAUTOFLUSH_FINDINGS_AUDITORS_H

#include "findings/audit.h"
#include "findings/ledger.h"

static inline bool audit_is_strict(void)
{
    return options.mode == MODE_CHECK;
}

/* audit.c: as candidates_report(); and whatever was being stalled for those commands goes on. */
void audit_report(struct candidate *candidates);

/* Calls reach audit_call() only while there is a reason, since that takes them on a detour. */
enum watch_reason { WATCH_FOR_CALLBACKS = 1, WATCH_FOR_GOOD = 2 };
void audit_watch_calls(enum watch_reason reason, bool wanted);

/* waits.c */

/* Unlocks until the program has flushed the work, or for one grace. Returns the candidates. */
struct candidate *await_flush_relocking(const struct work *work, const struct command *call);
void waits_notice_flush(void);
void waits_after_fork(void);

/* queries.c */

/* The program goes on as if the answer that it was given on this queue were true. */
void queries_judge_answer(struct queue *queue);

/* Empties a thread's `early_times` or `long_loop`. What is still unflushed becomes a finding. */
void queries_judge(struct candidate **kept);

/* callbacks.c: outside check mode, the callbacks that fired on unflushed commands. */

/* Judges those of one queue, or of all; and with `setters_only`, those that set a user event. */
void callbacks_judge(const struct queue *queue, bool setters_only);
void callbacks_forget_fired(void);

/* leftovers.c: commands that no call of the program's is seen to wait for. */

void leftovers_add(const struct work *work);
void leftovers_at_release(struct queue *queue);
void leftovers_before_exit(void);
void leftovers_at_exit(void);

/* delayed.c: in check mode, the callbacks on unflushed commands. */

void delayed_prepare(struct callback *callback, cl_event event);
bool delayed_take(struct callback *callback, cl_int status, callback_delivery *deliver);
bool delayed_is_late(const struct callback *callback);
void delayed_finish(struct callback *callback);
void delayed_notice_flush(void);

/* Unlocks, for a bounded time, until the callbacks that a flush has freed have run. */
void await_delayed_relocking(void);
void delayed_after_fork(void);

/* reaction.c: whether the program was waiting for a callback that is delivered late. */

/* The calling thread enqueues or waits, so it is one that might react. */
void reaction_enrol(struct thread *self);

/* When any of those threads last made a call, and last ran. */
struct last_activity {
    uint64_t call_ms, run_ms;
};

/* At each look before the delivery. */
struct last_activity reaction_sample_threads(uint64_t now);
void reaction_sample_queue(struct queue *queue, uint64_t now);

/* Just before the delivery, after a delay of `waited_ms`. These become findings if the program
 * reacts, and otherwise notes. `blocked` says that its threads are in waits, so it will react at
 * once or not at all. */
void reaction_expect(struct candidate *candidates, uint64_t waited_ms, bool blocked);
void reaction_delivered(void);

/* Returns whether it is too early to tell. */
bool reaction_look(void);

/* The program enqueues on the queue, or flushes it; or it exits. */
void reaction_to_queue(const struct queue *queue);
void reaction_to_exit(void);

/* Unlocked: the thread makes a call that is no query; or, with NULL, ends. */
void reaction_to_call(struct thread *self, const struct api_row *call);
void reaction_after_fork(void);

#endif
