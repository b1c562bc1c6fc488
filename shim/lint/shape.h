/* How a value differs between the work-items of one work-group, and how operations change that. */
#ifndef LINT_SHAPE_H
#define LINT_SHAPE_H

#include "graph.h"

enum { DIMENSIONS = 3 };

/* A lattice, in which a value only ever moves down this list. The two kinds in the middle let
 * `global id - local id`, and a loop to a bound rounded up to whole groups, come out uniform. */
struct shape {
    enum {
        SHAPE_UNSEEN,  /* nothing has reached it yet */
        SHAPE_UNIFORM, /* the same for all */
        SHAPE_ALIGNED, /* a uniform multiple of the local size, plus the local id */
        SHAPE_OFFSET,  /* anything uniform, plus the local id */
        SHAPE_VARYING,
    } kind;
    unsigned dimension; /* of that local id; otherwise 0 */
};

/* From reqd_work_group_size; 0 where the kernel does not say. */
struct group {
    unsigned long long size[DIMENSIONS];
};

struct group shape_group(LLVMValueRef function);

/* The shape of a value that may be either. */
struct shape shape_merge(struct shape a, struct shape b);
/* The shape of a call of BUILTIN_ID. */
struct shape shape_of_id(const struct group *group, LLVMValueRef call);
/* The shape of an instruction, given those of its first two operands, which are not both uniform.
 */
struct shape shape_of_arithmetic(const struct group *group, LLVMValueRef instruction,
                                 struct shape left, struct shape right);

static inline bool shape_differs(struct shape shape)
{
    return shape.kind > SHAPE_UNIFORM;
}

#endif
