/* Runs two work-items of a launch until they wait in different places. Only this makes a finding
 * certain, because it uses none of the approximations of the analysis or of the solver. */
#ifndef LINT_REPLAY_H
#define LINT_REPLAY_H

#include "analysis/cause.h"
#include "analysis/slice.h"

/* Tries to show the cause with the work-items of launch_corners(), or else those of `hint`. Where
 * data decides, it gives up, or guesses a way into the blocks of `goal`. Both may be NULL. */
void replay(const struct graph *graph, const struct slice *slice, struct cause *cause,
            const struct witness *hint, const struct set *goal);

#endif
