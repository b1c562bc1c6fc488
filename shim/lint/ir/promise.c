#include "ir/promise.h"

#include "ir/memory.h"

bool promise_holds_at(const struct node *promise, const struct block *block)
{
    const struct block *own = promise->block;
    return !own->controllers.count ||
           (block_is_in(block, own->loop) && block_dominates(own, block));
}

static bool is_ever_written(const struct graph *graph, LLVMValueRef base)
{
    LIST_EACH (const struct node *, node, graph->nodes)
        if (memory_written(node) && memory_may_overlap(memory_base(memory_written(node)), base))
            return true;
    return false;
}

static bool is_plain_load(const struct node *node)
{
    return node && LLVMIsALoadInst(node->value) && !memory_expects_change(node);
}

LLVMValueRef promise_subject(const struct graph *graph, LLVMValueRef value)
{
    const struct node *first = graph_node(graph, value);
    if (!graph->promises.count || !is_plain_load(first))
        return value;
    LLVMValueRef address = memory_read(first), base = memory_base(address);
    if (!LLVMIsAArgument(base))
        return value;
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        const struct node *load = graph_node(graph, LLVMGetUser(use));
        if (is_plain_load(load) && load->index < first->index &&
            LLVMTypeOf(load->value) == LLVMTypeOf(value))
            first = load;
    }
    return first->value == value || is_ever_written(graph, base) ? value : first->value;
}

static const struct node *before_casts(const struct graph *graph, LLVMValueRef value)
{
    while (is_word_cast(value))
        value = LLVMGetOperand(value, 0);
    return graph_node(graph, value);
}

/* The dimension if the value is a local size, or else -1. */
static int local_size_in(const struct graph *graph, LLVMValueRef value)
{
    const struct node *size = before_casts(graph, value);
    return size && size->builtin == BUILTIN_LOCAL_SIZE ? builtin_dimension(size->value) : -1;
}

static void take_equation(const struct graph *graph, LLVMValueRef equation,
                          struct promised *promised)
{
    for (int side = 0; side < 2; side++) {
        int dimension = local_size_in(graph, LLVMGetOperand(equation, side));
        LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(equation, !side));
        if (dimension >= 0 && size)
            promised->local[dimension] = LLVMConstIntGetZExtValue(size);
    }
}

static void take_remainder(const struct graph *graph, LLVMValueRef remainder,
                           struct promised *promised)
{
    const struct node *whole = before_casts(graph, LLVMGetOperand(remainder, 0));
    int dimension = local_size_in(graph, LLVMGetOperand(remainder, 1));
    if (!whole || dimension < 0)
        return;
    LLVMValueRef subject = promise_subject(graph, whole->value);
    LIST_EACH (const struct node *, node, graph->nodes)
        if (promise_subject(graph, node->value) == subject)
            promised->multiples[node->index] |= 1U << dimension;
}

static void take_condition(const struct graph *graph, LLVMValueRef condition, bool truth,
                           struct promised *promised);

/* Clang writes `a && b` as a phi that is false unless a branch on `a` leads to `b`. */
static void take_conjunction(const struct graph *graph, const struct node *phi,
                             struct promised *promised)
{
    const struct block *last = NULL;
    LIST_EACH (const struct block *, from, phi->block->predecessors) {
        if (LLVMIsNull(phi_input(phi, from)))
            continue;
        if (last || from->index >= phi->block->index)
            return;
        last = from;
    }
    if (last)
        take_condition(graph, phi_input(phi, last), true, promised);
    for (; last && last != phi->block->dominator; last = last->dominator) {
        const struct block *before = last->dominator;
        LLVMValueRef branch = block_branch(before)->value;
        if (last->predecessors.count == 1 && LLVMIsABranchInst(branch) && block_condition(before))
            take_condition(graph, block_condition(before),
                           LLVMGetSuccessor(branch, 0) == last->label, promised);
    }
}

static void take_condition(const struct graph *graph, LLVMValueRef condition, bool truth,
                           struct promised *promised)
{
    LLVMValueRef value = tested_value(condition, &truth);
    if (truth && LLVMIsAPHINode(value))
        take_conjunction(graph, graph_node(graph, value), promised);
    else if (!truth && (opcode_of(value) == LLVMURem || opcode_of(value) == LLVMSRem))
        take_remainder(graph, value, promised);
    else if (LLVMIsAICmpInst(value) &&
             LLVMGetICmpPredicate(value) == (truth ? LLVMIntEQ : LLVMIntNE))
        take_equation(graph, value, promised);
}

struct promised promise_find_sizes(const struct graph *graph)
{
    struct promised promised = {.multiples = allocate(graph->nodes.count, sizeof(unsigned))};
    LIST_EACH (const struct node *, promise, graph->promises) {
        bool holds = true;
        LIST_EACH (const struct node *, node, graph->nodes)
            if (holds &&
                (builtin_is_collective(node->builtin) || node->builtin == BUILTIN_SUB_GROUP))
                holds = promise_holds_at(promise, node->block);
        if (holds)
            take_condition(graph, LLVMGetOperand(promise->value, 0), true, &promised);
    }
    return promised;
}
