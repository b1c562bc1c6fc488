/* One reason why the work-items of a group may not call a barrier alike. */
#ifndef LINT_CAUSE_H
#define LINT_CAUSE_H

#include "launch/launch.h"

struct cause {
    const struct node *node;   /* a branch, or a call with an argument that differs */
    LLVMValueRef argument;     /* NULL for a branch */
    unsigned position;         /* of that argument, from 1 */
    const struct node *origin; /* the id, atomic or racing load that makes it differ */
    const struct node *store;  /* what that load races with */
    bool across_groups;        /* that store is by another group */
    struct list barriers;      /* the nearest of those that a branch decides */
    const struct launch *launch;

    /* Set once a replay has shown it, whatever the data. */
    bool certain;
    struct witness witness;
    /* The barrier that the first work-item then waits at, and the second's or NULL if that ends. */
    const struct node *stops[2];
};

#endif
