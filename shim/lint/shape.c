#include "shape.h"

#include <string.h>

static const struct shape uniform = {SHAPE_UNIFORM, 0}, varying = {SHAPE_VARYING, 0};

/* How far to look into an expression for a factor. It keeps the search's cost constant. */
enum { FACTOR_DEPTH = 6 };

struct group shape_group(LLVMValueRef function)
{
    static const char name[] = "reqd_work_group_size";
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));

    struct group group = {{0}};
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        LLVMValueRef sizes =
            LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        for (unsigned d = 0; d < DIMENSIONS; d++)
            group.size[d] = LLVMConstIntGetZExtValue(LLVMGetOperand(sizes, d));
    }
    LLVMDisposeValueMetadataEntries(entries);
    return group;
}

static bool follows_id(struct shape shape)
{
    return shape.kind == SHAPE_ALIGNED || shape.kind == SHAPE_OFFSET;
}

static bool follow_same_id(struct shape a, struct shape b)
{
    return follows_id(a) && follows_id(b) && a.dimension == b.dimension;
}

struct shape shape_merge(struct shape a, struct shape b)
{
    if (a.kind == SHAPE_UNSEEN || b.kind == SHAPE_UNSEEN || follow_same_id(a, b))
        return a.kind > b.kind ? a : b;
    return shape_differs(a) || shape_differs(b) ? varying : uniform;
}

/* DIMENSIONS if the call's argument is not a constant in range. */
static unsigned dimension_of(LLVMValueRef call)
{
    LLVMValueRef argument = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
    unsigned long long dimension = argument ? LLVMConstIntGetZExtValue(argument) : DIMENSIONS;
    return dimension < DIMENSIONS ? dimension : DIMENSIONS;
}

struct shape shape_of_id(const struct group *group, LLVMValueRef call)
{
    unsigned dimension = dimension_of(call);
    if (dimension == DIMENSIONS)
        return varying;
    return group->size[dimension] == 1 ? uniform : (struct shape){SHAPE_ALIGNED, dimension};
}

static bool is_resize(LLVMOpcode opcode)
{
    return opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt;
}

/* Whether `value` is certainly a multiple of the local size. */
static bool is_multiple(const struct group *group, unsigned dimension, LLVMValueRef value,
                        int depth)
{
    long long size = (long long)group->size[dimension];
    if (LLVMIsAConstantInt(value))
        return size ? LLVMConstIntGetSExtValue(value) % size == 0 : LLVMIsNull(value);
    if (builtin_of(value) == BUILTIN_SIZE)
        return dimension_of(value) == dimension;

    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (!depth || !(is_resize(opcode) || LLVMIsABinaryOperator(value)))
        return false;
    bool left = is_multiple(group, dimension, LLVMGetOperand(value, 0), depth - 1);
    if (is_resize(opcode) || opcode == LLVMShl)
        return left;
    bool right = is_multiple(group, dimension, LLVMGetOperand(value, 1), depth - 1);
    if (opcode == LLVMMul)
        return left || right;
    return (opcode == LLVMAdd || opcode == LLVMSub) && left && right;
}

/* Whether dividing an aligned id by 2 to the power of `count` drops all of the local id. */
static bool shifts_out(const struct group *group, unsigned dimension, LLVMValueRef count)
{
    unsigned long long size = group->size[dimension];
    unsigned long long bits = LLVMIsAConstantInt(count) ? LLVMConstIntGetZExtValue(count) : 64;
    return size && bits < 64 && (1ULL << bits) % size == 0;
}

/* Whether `id < bound` is asked, or its negation. If the bound is a multiple of the local size,
 * whole groups lie on either side; `id <= bound` would split off a group's first work-item. */
static bool asks_if_below(LLVMValueRef comparison, bool id_is_left)
{
    LLVMIntPredicate p = LLVMGetICmpPredicate(comparison);
    if (id_is_left)
        return p == LLVMIntULT || p == LLVMIntSLT || p == LLVMIntUGE || p == LLVMIntSGE;
    return p == LLVMIntUGT || p == LLVMIntSGT || p == LLVMIntULE || p == LLVMIntSLE;
}

struct shape shape_of_arithmetic(const struct group *group, LLVMValueRef instruction,
                                 struct shape left, struct shape right)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (is_resize(opcode))
        return left;
    if ((opcode == LLVMSub || opcode == LLVMICmp) && follow_same_id(left, right))
        return uniform;

    bool id_is_left = shape_differs(left);
    struct shape id = id_is_left ? left : right;
    if (!follows_id(id) || (id_is_left && shape_differs(right)) ||
        !(opcode == LLVMICmp || LLVMIsABinaryOperator(instruction)))
        return varying;

    LLVMValueRef other = LLVMGetOperand(instruction, id_is_left ? 1 : 0);
    bool aligned = id.kind == SHAPE_ALIGNED;
    bool whole_groups = aligned && is_multiple(group, id.dimension, other, FACTOR_DEPTH);
    if (opcode == LLVMAdd || (opcode == LLVMSub && id_is_left))
        return whole_groups ? id : (struct shape){SHAPE_OFFSET, id.dimension};
    if (opcode == LLVMICmp)
        return whole_groups && asks_if_below(instruction, id_is_left) ? uniform : varying;
    if ((opcode == LLVMUDiv || opcode == LLVMSDiv) && id_is_left)
        return whole_groups ? uniform : varying;
    if ((opcode == LLVMLShr || opcode == LLVMAShr) && id_is_left)
        return aligned && shifts_out(group, id.dimension, other) ? uniform : varying;
    return varying;
}
