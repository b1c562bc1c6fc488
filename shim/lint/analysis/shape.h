/* How a value differs between the work-items of one work-group, and how operations change that.
 *
 * A value is seen as a part that the group shares, plus a part of the work-item's own. Knowing a
 * little of each shows that `global id - local id` is uniform, and so is an index compared with a
 * bound in whole tiles, or with its own start plus a length. Indices are taken not to overflow.
 */
#ifndef LINT_SHAPE_H
#define LINT_SHAPE_H

#include "ir/graph.h"
#include "launch/launch.h"

#include <stdint.h>

/* Zeroed, it is the shape of a value that nothing has reached yet. */
struct shape {
    bool seen;
    uint32_t factor; /* the shared part is a multiple of this, */
    unsigned sizes;  /* and of the local size in these dimensions, a bit each */
    uint32_t spread; /* the own part lies between 0 and this; UINT32_MAX if there is no bound */
    unsigned id;     /* the bit of a dimension, if the own part is just the local id there */
    const struct node *base; /* a value with the same own part, or NULL */
};

extern const struct shape shape_uniform, shape_varying;

struct shape shape_of_constant(LLVMValueRef value);
struct shape shape_of_query(const struct launch *launch, const struct node *call);
/* For any instruction, given its first two operands. Any further ones must be uniform. */
struct shape shape_of_operation(LLVMValueRef instruction, struct shape left, struct shape right);
/* The shape of a value that the whole group takes from `a`, or else from `b`. Merging into a shape
 * changes it a bounded number of times. */
struct shape shape_merge(struct shape a, struct shape b);
bool shape_equal(struct shape a, struct shape b);

static inline bool shape_differs(struct shape shape)
{
    return shape.spread != 0;
}

#endif
