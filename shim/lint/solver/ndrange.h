/* The ids of two work-items of one group, and the sizes of their launch, as terms. What the launch
 * does not say is an unknown. Ids are then taken to fit an int. If the launch has a sub-group size,
 * the two are in one sub-group. */
#ifndef LINT_NDRANGE_H
#define LINT_NDRANGE_H

#include "launch/launch.h"
#include "solver/terms.h"

struct ndrange {
    Z3_context z3;
    const struct launch *launch;
    struct list *assumptions;
    Z3_ast size[DIMENSIONS], local[2][DIMENSIONS];
    /* These are made when first needed. `start` is the group's first id, less the offset. */
    Z3_ast group[DIMENSIONS], start[DIMENSIONS];
    Z3_ast groups[DIMENSIONS], global[DIMENSIONS], offset[DIMENSIONS];
};

/* What holds of the terms is appended to `assumptions`, now and later. */
struct ndrange ndrange_new(Z3_context z3, const struct launch *launch, struct list *assumptions);
/* NULL if nothing is known of it. */
Z3_ast ndrange_answer(struct ndrange *range, enum builtin query, int dimension, int item);
/* The work-items of a solution. */
struct witness ndrange_witness(const struct ndrange *range, Z3_model model);

#endif
