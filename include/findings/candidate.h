/* A candidate is a finding that has been worked out, and may yet be dropped.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_FINDINGS_CANDIDATE_H
#define CLAUTOFLUSH_FINDINGS_CANDIDATE_H

#include "findings/finding.h"
#include "findings/notes.h"

struct candidate {
    struct finding finding;
    struct need need; /* the unflushed command */
    struct candidate *next;
};

/* `call`, on queue number `waiter`, relies on the work. NULL when memory has run out. */
struct candidate *candidate_new(const struct work *work, const struct command *call,
                                unsigned waiter, enum finding_kind kind);

/* Makes findings of a list. Their commands then count as flushed, so one omission counts once. */
void candidates_report(struct candidate *candidates);
void candidates_drop(struct candidate *candidates);

/* The number of lists that some thread is still printing. */
extern HIDDEN atomic_uint candidates_printing;

/* Unlocks, for a bounded time, until that is 0. The program must not get ahead and exit. */
void await_printing_relocking(void);
void candidates_after_fork(void);

#endif
