/* How long check mode acts as a strict driver before it concludes that no flush will come.
 * Call these with the lock held. Some defer a job, whose result shows in a later call. */
#ifndef CLAUTOFLUSH_FINDINGS_GRACE_H
#define CLAUTOFLUSH_FINDINGS_GRACE_H

#include "findings/candidate.h"

uint64_t grace_ms(void);

/* The long grace, for a program that is still doing something; and the most that any delay lasts.
 */
uint64_t grace_long_ms(void);
uint64_t grace_longest_ms(void);

/* How often to look again. */
uint64_t grace_look_ms(void);

/* Whether waiting could change nothing: each is a pair of lines that has been found before, or is
 * suppressed and has had its grace. `age_ms` is how long they have been waited for. */
bool grace_is_needless(const struct candidate *candidates, uint64_t age_ms);

/* For a thread that we have stalled since then: the time until the next look, or 0 once no other
 * thread can be expected to flush. */
uint64_t grace_left_ms(const struct candidate *candidates, uint64_t since_ms);

/* A query for times that has had its grace need not have it again, finding or not. */
void grace_pay(const struct candidate *candidates);
bool grace_is_paid(const struct candidate *candidates);

#endif
