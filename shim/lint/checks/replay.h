/* Runs the slice for two work-items of a launch, without its data. Only this makes a finding
 * certain, because it uses none of the approximations of the analysis or of the solver. */
#ifndef LINT_REPLAY_H
#define LINT_REPLAY_H

#include "analysis/cause.h"
#include "analysis/slice.h"

/* Makes the cause certain if the first and last work-items of the first or last group show it, or
 * else those of `hint`, which may be NULL. */
void replay(const struct graph *graph, const struct slice *slice, struct cause *cause,
            const struct witness *hint);

#endif
