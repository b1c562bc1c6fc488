/* Which values may differ between the work-items of a group, under one launch.
 *
 * Dependence on the work-item starts at ids and atomics, and spreads from operands to results, from
 * a stored value to a private variable, and from a branch to the phis whose value it selects. Two
 * work-items are compared where both run the code, on the same trip of the loops around it.
 *
 * The analysis starts from the best case: no branch diverges, and a load from a uniform
 * address is uniform. The caller then tells it where that is wrong, until nothing changes.
 */
#ifndef LINT_DIVERGENCE_H
#define LINT_DIVERGENCE_H

#include "analysis/shape.h"

/* A store by one work-item that no barrier keeps apart from a load by another. */
struct race {
    const struct node *store;
    bool across_groups;
    /* If a work-item stores a constant after it has made the load: the constant, and the blocks
     * that it must pass on the way from the load to the store. */
    LLVMValueRef constant;
    struct list path;
};

struct fact {
    struct shape shape;
    const struct node *origin; /* the id, atomic or racing load that first made it differ */
    struct list races;         /* of a load */
    bool diverges;             /* of a branch: work-items may go different ways */
    bool tainted;              /* of a pointer: the variables behind it are known to differ */
    bool queued;
};

struct divergence {
    const struct graph *graph;
    const struct launch *launch;
    struct fact *facts;   /* by node */
    bool *dead;           /* by block: this launch never gets there, and its nodes have no shape */
    bool *partial;        /* by block: only some work-items may get there */
    size_t differing;     /* how many nodes differ, which only grows */
    struct list promises; /* those of the graph that the solver may rely on */
    unsigned *promised_sizes; /* by node: what a promise adds to shape.sizes */
    struct list queue;
};

struct divergence divergence_new(const struct graph *graph, const struct launch *launch);
void divergence_free(struct divergence *divergence);

bool divergence_differs(const struct divergence *divergence, LLVMValueRef value);

/* Records that work-items may go different ways at a branch, and spreads what follows from it. */
void divergence_add_branch(struct divergence *divergence, const struct node *branch);
/* Records that a load races with a store. The divergence then owns `race`. */
void divergence_add_race(struct divergence *divergence, const struct node *load, struct race *race);

#endif
