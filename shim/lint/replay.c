#include "replay.h"

#include "counter.h"
#include "memory.h"

#include <stdlib.h>

/* For each work-item; about a tenth of a second. */
enum { MAX_STEPS = 1000000 };

/* One work-item. Its values are LLVM's integer constants, which the builder folds, or NULL where
 * data decides. */
struct run {
    const struct graph *graph;
    const struct slice *slice;
    const struct cause *cause;
    int item;
    LLVMBuilderRef builder;
    LLVMTypeRef word;
    LLVMValueRef *values; /* by node */
    struct set guessed;   /* the phis behind a branch that was taken without knowing */
    const struct block *block;
    size_t next; /* in the block's nodes */
    size_t steps;
    struct list choices; /* the ways taken at the cause */
    bool lost;
};

static LLVMValueRef compute(const struct run *run, LLVMValueRef value);

static LLVMValueRef value_of(const struct run *run, LLVMValueRef value)
{
    LLVMValueRef known = launch_constant(run->cause->launch, run->graph, value);
    if (known)
        return known;
    /* Any address will do for an object, if it is far from the others. */
    if (is_pointer(value) && (LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value)))
        return LLVMConstInt(run->word, (uint64_t)(uintptr_t)value << 32, false);
    const struct node *node = graph_node(run->graph, value);
    return node                         ? run->values[node->index]
           : LLVMIsAConstantExpr(value) ? compute(run, value)
                                        : NULL;
}

static LLVMValueRef address_of(const struct run *run, LLVMValueRef element)
{
    struct sum sum = {.parts = {{memory_parent(element), 1}}, .count = 1};
    if (!sum_add_offset(&sum, element, run->graph))
        return NULL;
    for (unsigned i = 0; i < sum.count; i++) {
        LLVMValueRef part = value_of(run, sum.parts[i].value);
        if (!part)
            return NULL;
        sum.constant += LLVMConstIntGetSExtValue(part) * sum.parts[i].scale;
    }
    return LLVMConstInt(run->word, sum.constant, false);
}

static LLVMValueRef compute(const struct run *run, LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMGetElementPtr)
        return address_of(run, value);
    LLVMValueRef first = LLVMGetNumOperands(value) ? value_of(run, LLVMGetOperand(value, 0)) : NULL;
    if (!first || !is_word(value))
        return NULL;
    if (is_word_cast(value))
        return LLVMBuildIntCast2(run->builder, first,
                                 is_pointer(value) ? run->word : LLVMTypeOf(value),
                                 opcode == LLVMSExt, "");
    if (opcode == LLVMSelect)
        return value_of(run, LLVMGetOperand(value, LLVMIsNull(first) ? 2 : 1));
    if (!LLVMIsAICmpInst(value) && !LLVMIsABinaryOperator(value))
        return NULL;
    LLVMValueRef second = value_of(run, LLVMGetOperand(value, 1));
    if (!second)
        return NULL;
    /* A division by zero folds to no integer. */
    return LLVMIsAConstantInt(
        opcode == LLVMICmp
            ? LLVMBuildICmp(run->builder, LLVMGetICmpPredicate(value), first, second, "")
            : LLVMBuildBinOp(run->builder, opcode, first, second, ""));
}

static LLVMValueRef ask(const struct run *run, const struct node *query)
{
    int dimension = builtin_dimension(query->value);
    uint64_t answer = dimension < 0 ? UNKNOWN
                                    : launch_answer(run->cause->launch, query->builtin, dimension,
                                                    &run->cause->witness, run->item);
    return answer == UNKNOWN ? NULL : LLVMConstInt(LLVMTypeOf(query->value), answer, false);
}

static const struct block *known_way(const struct block *block, LLVMValueRef tested)
{
    LLVMValueRef branch = block_branch(block)->value;
    unsigned choice = LLVMGetNumSuccessors(branch) - 1;
    while (choice && branch_label(branch, choice) != tested)
        choice--;
    LIST_EACH (const struct block *, next, block->successors)
        if (next->label == LLVMGetSuccessor(branch, choice))
            return next;
    return NULL;
}

static const struct block *choose(struct run *run)
{
    const struct block *block = run->block, *way = block->successors.items[0];
    if (!block_condition(block))
        return way;
    LLVMValueRef tested = value_of(run, block_condition(block));
    if (tested && set_has(&run->slice->nodes, block_branch(block)->index))
        return known_way(block, tested);
    if (set_has(&run->slice->deciders, block->index))
        return NULL;

    /* No barrier hangs on this branch, so take the way that is sure to lead on. */
    LIST_EACH (struct node *, phi, block->gated)
        set_add_node(&run->guessed, phi);
    LIST_EACH (const struct block *, next, block->successors)
        if (next->rank > way->rank)
            way = next;
    return way;
}

/* A block's phis all take their values at once. */
static void enter(struct run *run, const struct block *block)
{
    struct list incoming = {0};
    LIST_EACH (const struct node *, phi, block->nodes) {
        if (!LLVMIsAPHINode(phi->value))
            break;
        unsigned i = 0;
        while (LLVMGetIncomingBlock(phi->value, i) != run->block->label)
            i++;
        bool wanted =
            set_has(&run->slice->nodes, phi->index) && !set_has(&run->guessed, phi->index);
        list_push(&incoming, wanted ? value_of(run, LLVMGetIncomingValue(phi->value, i)) : NULL);
    }
    LIST_EACH (LLVMValueRef, value, incoming)
        run->values[((const struct node *)block->nodes.items[value_at])->index] = value;
    run->block = block;
    run->next = incoming.count;
    list_free(&incoming);
}

/* Returns the next barrier, or NULL at the end of the kernel or once the run is lost. */
static const struct node *advance(struct run *run)
{
    while (run->block->label && !run->lost) {
        const struct node *node = run->block->nodes.items[run->next++];
        if (builtin_is_collective(node->builtin))
            return node;
        if (node == block_branch(run->block)) {
            const struct block *way = ++run->steps < MAX_STEPS ? choose(run) : NULL;
            if (node == run->cause->node)
                list_push(&run->choices, (void *)way);
            if (way)
                enter(run, way);
            run->lost = !way;
        } else if (set_has(&run->slice->nodes, node->index)) {
            run->steps++;
            run->values[node->index] =
                builtin_is_query(node->builtin) ? ask(run, node) : compute(run, node->value);
        }
    }
    return NULL;
}

static bool chose_differently(const struct run runs[2])
{
    for (size_t i = 0; i < runs[0].choices.count && i < runs[1].choices.count; i++)
        if (runs[0].choices.items[i] != runs[1].choices.items[i])
            return true;
    return false;
}

static bool show(struct run runs[2], struct cause *cause)
{
    const struct node **stops = cause->stops;
    do {
        stops[0] = advance(&runs[0]);
        stops[1] = advance(&runs[1]);
        if (runs[0].lost || runs[1].lost)
            return false;
        if (cause->argument && stops[0] == cause->node && stops[1] == cause->node) {
            LLVMValueRef first = value_of(&runs[0], cause->argument);
            LLVMValueRef second = value_of(&runs[1], cause->argument);
            if (first && second && first != second)
                return true;
        }
    } while (stops[0] && stops[0] == stops[1]);
    return stops[0] != stops[1] && chose_differently(runs);
}

static void swap_items(struct cause *cause)
{
    struct cause before = *cause;
    for (int item = 0; item < 2; item++) {
        cause->stops[item] = before.stops[!item];
        for (int d = 0; d < DIMENSIONS; d++)
            cause->witness.local[item][d] = before.witness.local[!item][d];
    }
}

static void try_witness(const struct graph *graph, const struct slice *slice, struct cause *cause,
                        struct witness witness)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(graph->function));
    struct run runs[2];
    cause->witness = witness;
    for (int item = 0; item < 2; item++)
        runs[item] = (struct run){
            .graph = graph,
            .slice = slice,
            .cause = cause,
            .item = item,
            .builder = LLVMCreateBuilderInContext(context),
            .word = LLVMInt64TypeInContext(context),
            .values = allocate(graph->nodes.count, sizeof(LLVMValueRef)),
            .guessed = set_new(graph),
            .block = graph->blocks.items[0],
        };
    cause->certain = show(runs, cause);
    if (!cause->stops[0])
        swap_items(cause);
    for (int item = 0; item < 2; item++) {
        LLVMDisposeBuilder(runs[item].builder);
        set_free(&runs[item].guessed);
        list_free(&runs[item].choices);
        free(runs[item].values);
    }
}

/* The first and the last work-item of the first or the last group. */
static struct witness corners(const struct launch *launch, bool last)
{
    struct witness witness = {0};
    for (int d = 0; d < DIMENSIONS; d++) {
        if (last && launch->global[d] != UNKNOWN)
            witness.group[d] = launch_answer(launch, BUILTIN_NUM_GROUPS, d, &witness, 0) - 1;
        witness.local[1][d] = launch_answer(launch, BUILTIN_LOCAL_SIZE, d, &witness, 0) - 1;
    }
    return witness;
}

void replay(const struct graph *graph, const struct slice *slice, struct cause *cause,
            const struct witness *hint)
{
    const struct launch *launch = cause->launch;
    if (!launch->record || graph->irreducible)
        return;
    for (int d = 0; d < DIMENSIONS; d++) {
        if (launch->local[d] == UNKNOWN || launch->offset[d] == UNKNOWN)
            return;
        /* Only the first group is known to exist. */
        if (hint && hint->group[d] && launch->global[d] == UNKNOWN)
            hint = NULL;
    }
    try_witness(graph, slice, cause, corners(launch, false));
    if (!cause->certain)
        try_witness(graph, slice, cause, corners(launch, true));
    if (!cause->certain && hint)
        try_witness(graph, slice, cause, *hint);
}
