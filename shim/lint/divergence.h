/* Which values may differ between the work-items of a group, under one launch.
 *
 * Dependence on the work-item starts at ids and atomics, and spreads from operands to results, from
 * a stored value to a private variable, and from a branch to the phis that it gates. Two work-items
 * are compared where both run the code, on the same trip of the loops around it.
 *
 * The analysis starts from the best case: no branch parts the group, and a load from a uniform
 * address is uniform. Its user then tells it where that is wrong, until nothing changes.
 */
#ifndef LINT_DIVERGENCE_H
#define LINT_DIVERGENCE_H

#include "shape.h"

/* A store by one work-item that no barrier keeps apart from a load by another. */
struct race {
    const struct node *store;
    bool across_groups;
    /* If it stores a constant after its own load: that, and the blocks that it must pass between.
     */
    LLVMValueRef constant;
    struct list path;
};

struct fact {
    struct shape shape;
    const struct node *origin; /* the id, atomic or racing load that first made it differ */
    struct list races;         /* of a load */
    bool parts;                /* of a branch: work-items may go different ways */
    bool tainted;              /* of a pointer: the variables behind it are known to differ */
    bool queued;
};

struct divergence {
    const struct graph *graph;
    const struct launch *launch;
    struct fact *facts; /* by node */
    bool *dead;         /* by block: this launch never gets there, and its nodes have no shape */
    bool *split;        /* by block: only some work-items may get there */
    size_t differing;   /* how many nodes differ, which only grows */
    struct list queue;
};

struct divergence divergence_new(const struct graph *graph, const struct launch *launch);
void divergence_free(struct divergence *divergence);

bool divergence_differs(const struct divergence *divergence, LLVMValueRef value);

/* Takes in that the group may part at a branch whose condition differs. */
void divergence_part(struct divergence *divergence, const struct node *branch);
/* Takes in that a load races, and takes over `race`. */
void divergence_race(struct divergence *divergence, const struct node *load, struct race *race);

#endif
