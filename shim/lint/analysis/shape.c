#include "analysis/shape.h"

#define UNBOUNDED UINT32_MAX

const struct shape shape_uniform = {.seen = true, .factor = 1};
const struct shape shape_varying = {.seen = true, .factor = 1, .spread = UNBOUNDED};
static const struct shape zero = {.seen = true, .sizes = (1 << DIMENSIONS) - 1};

static uint32_t gcd(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static uint32_t saturate(uint64_t spread)
{
    return spread < UNBOUNDED ? spread : UNBOUNDED;
}

static struct shape multiple_of(uint64_t factor)
{
    if (factor > UINT32_MAX)
        return shape_uniform;
    return factor ? (struct shape){.seen = true, .factor = factor} : zero;
}

/* 0 for anything but an integer constant. */
static int64_t constant_of(LLVMValueRef value)
{
    bool fits = LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
    return fits ? LLVMConstIntGetSExtValue(value) : 0;
}

struct shape shape_of_constant(LLVMValueRef value)
{
    int64_t constant = constant_of(value);
    if (!constant)
        return LLVMIsNull(value) ? zero : shape_uniform;
    return multiple_of(constant < 0 ? -(uint64_t)constant : (uint64_t)constant);
}

struct shape shape_of_query(const struct launch *launch, const struct node *call)
{
    enum builtin query = call->builtin;
    int dimension = query > BUILTIN_WORK_DIM ? builtin_dimension(call->value) : -1;
    if (dimension < 0)
        return builtin_is_id(query) ? shape_varying : shape_uniform;

    uint64_t size = launch->local[dimension], offset = launch->offset[dimension];
    bool known = size != UNKNOWN;
    struct shape shape = {.seen = true, .factor = known ? size : 1, .sizes = 1U << dimension};
    switch (query) {
    case BUILTIN_LOCAL_ID:
        shape = zero;
        break;
    case BUILTIN_GLOBAL_ID:
        if (offset && (!known || offset == UNKNOWN || offset % size))
            shape = shape_uniform;
        break;
    case BUILTIN_LOCAL_SIZE:
    case BUILTIN_GLOBAL_SIZE:
        return launch_has_smaller_group(launch, dimension) ? shape_uniform : shape;
    case BUILTIN_ENQUEUED_LOCAL_SIZE:
        return shape;
    default:
        return shape_uniform;
    }
    if (size != 1) {
        shape.spread = known ? size - 1 : UNBOUNDED;
        shape.id = 1U << dimension;
    }
    return shape;
}

/* What holds of both shared parts, and so of their sum and their difference. */
static struct shape shared_by(struct shape a, struct shape b)
{
    return (struct shape){
        .seen = true, .factor = gcd(a.factor, b.factor), .sizes = a.sizes & b.sizes};
}

struct shape shape_merge(struct shape a, struct shape b)
{
    if (!a.seen || !b.seen)
        return a.seen ? a : b;
    struct shape shape = shared_by(a, b);
    shape.id = a.id & b.id;
    shape.base = a.base == b.base ? a.base : NULL;
    /* Not the larger of the two: in a loop, that could grow step by step for ever. */
    shape.spread = a.spread && b.spread && a.spread != b.spread ? UNBOUNDED : a.spread | b.spread;
    return shape;
}

bool shape_equal(struct shape a, struct shape b)
{
    return a.seen == b.seen && a.factor == b.factor && a.sizes == b.sizes && a.spread == b.spread &&
           a.id == b.id && a.base == b.base;
}

static struct shape sum(struct shape a, struct shape b)
{
    struct shape shape = shared_by(a, b);
    shape.spread = saturate((uint64_t)a.spread + b.spread);
    if (!shape_differs(a) || !shape_differs(b)) {
        shape.id = a.id | b.id;
        shape.base = a.base ? a.base : b.base;
    }
    return shape;
}

static bool own_parts_cancel(struct shape a, struct shape b)
{
    return (a.id & b.id) || (a.base && a.base == b.base);
}

static struct shape uniform_product(struct shape a, struct shape b)
{
    struct shape shape = multiple_of((uint64_t)a.factor * b.factor);
    shape.sizes = a.sizes | b.sizes;
    return shape;
}

static struct shape scaled(struct shape a, uint64_t scale)
{
    struct shape shape = uniform_product(a, multiple_of(scale));
    shape.spread = saturate((uint64_t)a.spread * saturate(scale));
    return shape;
}

/* Whether a uniform `bound`, and any multiple of it, has the whole group on one side of it. */
static bool never_straddles(struct shape value, struct shape bound)
{
    struct shape tile = shared_by(value, bound);
    return !shape_differs(bound) && (value.spread < tile.factor || (value.id & tile.sizes));
}

static bool comparison_is_uniform(LLVMValueRef comparison, struct shape left, struct shape right)
{
    if (own_parts_cancel(left, right))
        return true;
    /* Only `id < bound` and its negation: `id <= bound` splits off a tile's first work-item. */
    switch (LLVMGetICmpPredicate(comparison)) {
    case LLVMIntEQ:
    case LLVMIntNE:
        return false;
    case LLVMIntULT:
    case LLVMIntSLT:
    case LLVMIntUGE:
    case LLVMIntSGE:
        return never_straddles(left, right);
    default:
        return never_straddles(right, left);
    }
}

static bool is_index(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) >= 32;
}

struct shape shape_of_operation(LLVMValueRef instruction, struct shape left, struct shape right)
{
    bool uniform = !shape_differs(left) && !shape_differs(right);
    struct shape otherwise = uniform ? shape_uniform : shape_varying;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMICmp)
        return comparison_is_uniform(instruction, left, right) ? shape_uniform : otherwise;
    if (opcode == LLVMGetElementPtr && !shape_differs(right))
        otherwise.base = left.base;
    if (!is_index(instruction))
        return otherwise;
    if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
        return left;
    if (!LLVMIsABinaryOperator(instruction))
        return otherwise;

    int64_t first = constant_of(LLVMGetOperand(instruction, 0));
    int64_t second = constant_of(LLVMGetOperand(instruction, 1));
    uint64_t power = second > 0 && second < 32 ? 1ULL << second : 0;
    switch (opcode) {
    case LLVMAdd:
        return sum(left, right);
    case LLVMSub:
        if (own_parts_cancel(left, right))
            return left.id & right.id ? shared_by(left, right) : shape_uniform;
        return shape_differs(right) ? otherwise : sum(left, right);
    case LLVMMul:
        if (uniform)
            return uniform_product(left, right);
        return second > 0 ? scaled(left, second) : first > 0 ? scaled(right, first) : otherwise;
    case LLVMShl:
        return power ? scaled(left, power) : otherwise;
    case LLVMUDiv:
    case LLVMSDiv:
        return never_straddles(left, right) ? shape_uniform : otherwise;
    case LLVMLShr:
    case LLVMAShr:
        return power && never_straddles(left, multiple_of(power)) ? shape_uniform : otherwise;
    case LLVMAnd: {
        struct shape lowest_bit = multiple_of(second & -(uint64_t)second);
        return second && never_straddles(left, lowest_bit) ? lowest_bit : otherwise;
    }
    default:
        return otherwise;
    }
}
