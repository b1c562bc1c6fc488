/* A charge is a finding that has been worked out, and may yet be dropped.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_FINDINGS_CHARGE_H
#define CLAUTOFLUSH_FINDINGS_CHARGE_H

#include "findings/finding.h"
#include "model/need.h"

struct charge {
    struct finding finding;
    struct need need; /* the unflushed command */
    char kernel[128];
    struct charge *next;
};

/* `call`, on queue number `waiter`, relies on the need. NULL when memory has run out. */
struct charge *charge_new(const struct need *need, const struct command *call, unsigned waiter,
                          enum finding_kind kind);

/* Reports a list of charges and excuses their commands, so that one omission counts once. */
void charges_convict(struct charge *charges);
void charges_drop(struct charge *charges);

/* The number of convictions that some thread is still printing. */
extern HIDDEN atomic_uint charges_printing;

/* Unlocks, for a bounded time, until that is 0. The program must not get ahead and exit. */
void await_printing_relocking(void);
void charges_after_fork(void);

#endif
