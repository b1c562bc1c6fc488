/* Races on what decides a barrier: a load that the whole group makes from one address, and a store
 * there by one of its work-items with no barrier between the two, or by another group. */
#ifndef LINT_RACE_H
#define LINT_RACE_H

#include "analysis/slice.h"
#include "solver/solver.h"

/* Tells `divergence` of each such load in the slice. */
void races_find(struct divergence *divergence, const struct slice *slice, struct solver *solver);

#endif
