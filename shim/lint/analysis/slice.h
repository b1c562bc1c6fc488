/* The part of a function that decides which barriers a work-item reaches, and with what arguments.
 * Here and in the other modules, "barrier" stands for every function that a group calls together.
 */
#ifndef LINT_SLICE_H
#define LINT_SLICE_H

#include "ir/set.h"

struct slice {
    struct list barriers;
    struct set deciders; /* the blocks whose branches decide, directly or not, whether one runs */
    struct set nodes;    /* those branches, the arguments that must agree, and all they rest on */
};

/* Also finds the selectors of the graph, unless the slice is empty. */
struct slice slice_new(const struct graph *graph);
/* Finds the deciders of the barriers in blocks that are not `dead`, which may be NULL. */
void slice_find_deciders(const struct slice *slice, const bool *dead, struct set *deciders);
void slice_free(struct slice *slice);

#endif
