/* The part of a function that decides which of some target nodes a work-item reaches, and with what
 * arguments. In the checker, "barrier" stands for every function that a group calls together. */
#ifndef LINT_SLICE_H
#define LINT_SLICE_H

#include "ir/set.h"

struct slice {
    struct set targets;
    struct set deciders; /* the blocks whose branches decide, directly or not, whether one runs */
    /* Those branches, the arguments that must agree, the promises, and all that these rest on. */
    struct set nodes;
};

/* Both find the selectors of the graph, unless the slice has no nodes. */
struct slice slice_of_calls(struct graph *graph, bool (*is_target)(enum builtin));
struct slice slice_of_block(struct graph *graph, const struct block *block);
void slice_free(struct slice *slice);

/* Finds the deciders of the targets in blocks that are not `dead`, which may be NULL. */
void slice_find_deciders(const struct slice *slice, const bool *dead, struct set *deciders);
/* Appends, in their order, the nearest targets that a block's branch decides. It stops soon after
 * it has more than `enough`. */
void slice_find_decided(const struct slice *slice, const struct graph *graph,
                        const struct block *decider, size_t enough, struct list *targets);

#endif
