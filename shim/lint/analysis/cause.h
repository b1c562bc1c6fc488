/* One reason why the work-items of a group may not call a barrier alike, or those of a sub-group a
 * sub-group function. */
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

    bool shown;   /* by a replay, which has set the fields below */
    bool certain; /* that replay rests on no guess, so it holds whatever the data */
    const struct node *broken_promise;
    uint64_t sub_group_size; /* in that replay; 0 if the cause is about the whole group */
    struct witness witness;
    /* The barrier that the first work-item then waits at, and the second's or NULL if that ends. */
    const struct node *stops[2];
};

#endif
