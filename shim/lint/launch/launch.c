#include "launch/launch.h"

#include "ir/kernel.h"
#include "ir/memory.h"
#include "ir/promise.h"

#include <stdlib.h>
#include <string.h>

/* The dimensions that a list of sizes leaves out have the size `beyond`. */
static uint64_t size_in(const json_t *sizes, unsigned dimension, uint64_t beyond)
{
    const json_t *size = json_array_get(sizes, dimension);
    if (json_is_integer(size))
        return json_integer_value(size);
    return json_is_array(sizes) && !size ? beyond : UNKNOWN;
}

static void read_sizes(struct launch *launch, LLVMValueRef function,
                       const struct promised *promised)
{
    const json_t *global = json_object_get(launch->record, "global");
    const json_t *local = json_object_get(launch->record, "local");
    const json_t *offset = json_object_get(launch->record, "offset");
    launch->dimensions = json_array_size(global);
    for (unsigned d = 0; d < DIMENSIONS; d++) {
        launch->global[d] = size_in(global, d, 1);
        launch->local[d] = size_in(local, d, 1);
        launch->offset[d] = offset ? size_in(offset, d, 0) : 0;
        /* A driver refuses any other size than the one that the kernel requires. */
        if (kernel_required_size(function, d))
            launch->local[d] = kernel_required_size(function, d);
        else if (launch->global[d] == 1)
            launch->local[d] = 1;
        else if (launch->local[d] == UNKNOWN && promised->local[d] &&
                 promised->local[d] <= MAX_LOCAL_SIZE)
            launch->local[d] = promised->local[d];
    }
}

static bool is_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

/* The library knows no types. It gives up to 8 bytes as one number, and 16 as a list of four. */
static LLVMValueRef vector_constant(LLVMTypeRef type, const json_t *value)
{
    enum { MAX_ELEMENTS = 16 };
    LLVMTypeRef element = LLVMGetElementType(type);
    unsigned count = LLVMGetVectorSize(type), word = json_is_array(value) ? 32 : 64;
    if (!is_integer(element) || count > MAX_ELEMENTS || LLVMGetIntTypeWidth(element) > word)
        return NULL;
    LLVMValueRef elements[MAX_ELEMENTS];
    for (unsigned i = 0; i < count; i++) {
        unsigned bit = i * LLVMGetIntTypeWidth(element);
        const json_t *part = json_is_array(value) ? json_array_get(value, bit / word)
                             : bit < word         ? value
                                                  : NULL;
        if (!json_is_integer(part))
            return NULL;
        LLVMValueRef whole = LLVMConstInt(LLVMInt64TypeInContext(LLVMGetTypeContext(type)),
                                          (uint64_t)json_integer_value(part) >> bit % word, false);
        elements[i] = LLVMConstTruncOrBitCast(whole, element);
    }
    return LLVMConstVector(elements, count);
}

static LLVMValueRef constant_of(LLVMTypeRef type, const json_t *value)
{
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return vector_constant(type, value);
    if (!is_integer(type) || !json_is_integer(value))
        return NULL;
    LLVMTypeRef widest = LLVMInt64TypeInContext(LLVMGetTypeContext(type));
    return LLVMConstTruncOrBitCast(LLVMConstInt(widest, json_integer_value(value), false), type);
}

static struct launch *launch_new(const json_t *record, LLVMValueRef function,
                                 const struct set *slice, const struct promised *promised)
{
    struct launch *launch = allocate(1, sizeof *launch);
    launch->record = record;
    read_sizes(launch, function, promised);

    const json_t *arguments = json_object_get(record, "args");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        const json_t *value = json_is_object(arguments)
                                  ? json_object_get(arguments, kernel_parameter_name(function, i))
                                  : json_array_get(arguments, i);
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        list_push(&launch->arguments, set_has(slice, i) ? constant_of(type, value) : NULL);
    }
    return launch;
}

static bool are_alike(const struct launch *a, const struct launch *b)
{
    LIST_EACH (LLVMValueRef, argument, a->arguments)
        if (argument != b->arguments.items[argument_at])
            return false;
    return a->dimensions == b->dimensions && !memcmp(a->global, b->global, sizeof a->global) &&
           !memcmp(a->local, b->local, sizeof a->local) &&
           !memcmp(a->offset, b->offset, sizeof a->offset);
}

static void add_if_new(struct list *launches, struct launch *launch)
{
    LIST_EACH (const struct launch *, earlier, *launches) {
        if (are_alike(earlier, launch)) {
            list_free(&launch->arguments);
            free(launch);
            return;
        }
    }
    list_push(launches, launch);
}

void launches_collect(const json_t *records, const struct graph *graph, const struct set *slice,
                      struct list *launches)
{
    struct promised promised = promise_find_sizes(graph);
    for (size_t i = 0; i < json_array_size(records); i++)
        add_if_new(launches,
                   launch_new(json_array_get(records, i), graph->function, slice, &promised));
    if (!launches->count)
        list_push(launches, launch_new(NULL, graph->function, slice, &promised));
    free(promised.multiples);
}

void launches_free(struct list *launches)
{
    LIST_EACH (struct launch *, launch, *launches)
        list_free(&launch->arguments);
    list_free_with_items(launches);
}

static bool are_ones(const json_t *sizes)
{
    return size_in(sizes, 0, 1) == 1 && size_in(sizes, 1, 1) == 1 && size_in(sizes, 2, 1) == 1;
}

bool launches_are_single(const json_t *records, LLVMValueRef function)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (!are_ones(json_object_get(record, "local")) &&
            !are_ones(json_object_get(record, "global")))
            return false;
    }
    return json_array_size(records) && !kernel_required_size(function, 0);
}

/* Keeps the number of dimensions. */
static void forget_sizes(json_t *sizes)
{
    for (size_t d = 0; d < json_array_size(sizes); d++)
        json_array_set(sizes, d, json_null());
}

json_t *launches_without_local_size(const json_t *records)
{
    json_t *copies = must(json_deep_copy(records));
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const json_t *record = json_array_get(copies, i);
        forget_sizes(json_object_get(record, "local"));
        if (are_ones(json_object_get(record, "global")))
            forget_sizes(json_object_get(record, "global"));
    }
    return copies;
}

LLVMValueRef launch_constant(const struct launch *launch, const struct graph *graph,
                             LLVMValueRef value)
{
    LLVMValueRef index = LLVMIsAExtractElementInst(value) ? LLVMGetOperand(value, 1) : NULL;
    LLVMValueRef whole = index ? LLVMGetOperand(value, 0) : value;
    if (LLVMIsAArgument(whole))
        whole = launch->arguments.items[graph_node(graph, whole)->index];
    if (!whole || !LLVMIsConstant(whole) || (index && !LLVMIsAConstantInt(index)))
        return NULL;
    value = index ? LLVMConstExtractElement(whole, index) : whole;
    return is_word(value) ? LLVMIsAConstantInt(value) : NULL;
}

bool launch_has_local_size(const struct launch *launch)
{
    return launch->local[0] != UNKNOWN && launch->local[1] != UNKNOWN &&
           launch->local[2] != UNKNOWN;
}

bool launch_has_smaller_group(const struct launch *launch, int dimension)
{
    uint64_t global = launch->global[dimension], local = launch->local[dimension];
    return global != UNKNOWN && local != UNKNOWN && global % local;
}

static uint64_t linear_id(const struct launch *launch, bool global, const struct witness *witness,
                          int item)
{
    uint64_t id = 0;
    for (int d = DIMENSIONS - 1; d >= 0; d--) {
        uint64_t size = global ? launch->global[d]
                               : launch_answer(launch, BUILTIN_LOCAL_SIZE, d, witness, item);
        if (id && size == UNKNOWN)
            return UNKNOWN;
        id = id * size + witness->local[item][d] +
             (global ? witness->group[d] * launch->local[d] : 0);
    }
    return id;
}

static uint64_t items_in_group(const struct launch *launch, const struct witness *witness)
{
    uint64_t count = 1;
    for (int d = 0; d < DIMENSIONS; d++)
        count *= launch_answer(launch, BUILTIN_LOCAL_SIZE, d, witness, 0);
    return count;
}

struct witness launch_corners(const struct launch *launch, bool last)
{
    struct witness witness = {0};
    for (int d = 0; d < DIMENSIONS; d++)
        if (last && launch->global[d] != UNKNOWN)
            witness.group[d] = launch_answer(launch, BUILTIN_NUM_GROUPS, d, &witness, 0) - 1;
    uint64_t count = items_in_group(launch, &witness), width = launch->sub_group_size;
    uint64_t ids[2] = {0, count - 1};
    if (width && last)
        ids[0] = ids[1] - ids[1] % width;
    else if (width && width < count)
        ids[1] = width - 1;
    for (int d = 0; d < DIMENSIONS; d++) {
        uint64_t size = launch_answer(launch, BUILTIN_LOCAL_SIZE, d, &witness, 0);
        for (int item = 0; item < 2; item++) {
            witness.local[item][d] = ids[item] % size;
            ids[item] /= size;
        }
    }
    return witness;
}

static uint64_t sub_group_answer(const struct launch *launch, enum builtin query,
                                 const struct witness *witness, int item)
{
    uint64_t width = launch->sub_group_size;
    if (!width)
        return UNKNOWN;
    uint64_t id = linear_id(launch, false, witness, item), count = items_in_group(launch, witness);
    switch (query) {
    case BUILTIN_SUB_GROUP_LOCAL_ID:
        return id % width;
    case BUILTIN_SUB_GROUP_ID:
        return id / width;
    case BUILTIN_SUB_GROUP_SIZE:
        return id < count - count % width ? width : count % width;
    case BUILTIN_NUM_SUB_GROUPS:
        return (count - 1) / width + 1;
    default:
        return width;
    }
}

uint64_t launch_answer(const struct launch *launch, enum builtin query, int dimension,
                       const struct witness *witness, int item)
{
    if (builtin_is_sub_group_query(query))
        return sub_group_answer(launch, query, witness, item);
    uint64_t global = launch->global[dimension], local = launch->local[dimension];
    uint64_t offset = launch->offset[dimension], start = witness->group[dimension] * local;
    switch (query) {
    case BUILTIN_LOCAL_LINEAR_ID:
    case BUILTIN_GLOBAL_LINEAR_ID:
        return linear_id(launch, query == BUILTIN_GLOBAL_LINEAR_ID, witness, item);
    case BUILTIN_WORK_DIM:
        return launch->dimensions ? launch->dimensions : UNKNOWN;
    case BUILTIN_LOCAL_ID:
        return witness->local[item][dimension];
    case BUILTIN_GLOBAL_ID:
        return offset == UNKNOWN ? UNKNOWN : offset + start + witness->local[item][dimension];
    case BUILTIN_GROUP_ID:
        return witness->group[dimension];
    case BUILTIN_GLOBAL_OFFSET:
        return offset;
    case BUILTIN_LOCAL_SIZE:
        return launch_has_smaller_group(launch, dimension) && global - start < local
                   ? global - start
                   : local;
    case BUILTIN_ENQUEUED_LOCAL_SIZE:
        return local;
    case BUILTIN_GLOBAL_SIZE:
        return global;
    default:
        return global == UNKNOWN || local == UNKNOWN ? UNKNOWN : (global - 1) / local + 1;
    }
}
