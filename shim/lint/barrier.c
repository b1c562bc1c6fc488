/* Dependence on the work-item starts at ids and atomics, and spreads to a fixed point in three
 * ways:
 *
 *   by data     from operands to results, and from a stored value to a private variable;
 *   by control  a branch that differs splits the group in every block up to the branch's join;
 *   by history  a phi among those blocks, or at the join, tells which way a work-item went.
 *
 * A load from a uniform address is uniform: anything else would be a data race.
 */
#include "barrier.h"

#include "memory.h"
#include "shape.h"

#include <stdlib.h>

struct fact {
    struct shape shape;
    const struct node *origin; /* the id or atomic that first made it differ */
    bool queued;
    bool tainted; /* of a pointer: the variables behind it are known to differ */
};

struct analysis {
    const struct graph *graph;
    struct group group;
    struct fact *facts;           /* by node */
    const struct node **split_by; /* by block: a branch that lets only some work-items in */
    struct list queue;
};

static struct fact fact_of(const struct analysis *analysis, LLVMValueRef value)
{
    const struct node *node = graph_node(analysis->graph, value);
    if (node)
        return analysis->facts[node->index];
    return (struct fact){.shape = shape_of_constant(value)};
}

static void enqueue(struct analysis *analysis, struct node *node)
{
    if (node && !analysis->facts[node->index].queued) {
        analysis->facts[node->index].queued = true;
        list_push(&analysis->queue, node);
    }
}

/* Merges a shape into a node's, and tells whether that was news. */
static bool widen(struct analysis *analysis, const struct node *node, struct shape shape,
                  const struct node *origin)
{
    struct fact *fact = &analysis->facts[node->index];
    shape = shape_merge(fact->shape, shape);
    if (shape_differs(shape) && !shape.base)
        shape.base = node;
    if (shape_equal(shape, fact->shape))
        return false;
    fact->shape = shape;
    if (!fact->origin && shape_differs(shape))
        fact->origin = origin;
    for (LLVMUseRef use = LLVMGetFirstUse(node->value); use; use = LLVMGetNextUse(use))
        enqueue(analysis, graph_node(analysis->graph, LLVMGetUser(use)));
    return true;
}

/* Private variables that did not become SSA values, such as arrays with a computed index, have one
 * shape for their whole life. Calling the variable's address varying makes every load of it so. */
static void taint(struct analysis *analysis, LLVMValueRef address, const struct node *origin)
{
    struct list pointers = {0};
    list_push(&pointers, address);
    LIST_EACH (LLVMValueRef, pointer, pointers) {
        const struct node *node = graph_node(analysis->graph, pointer);
        if (!node || !is_pointer(pointer) || !memory_may_be_private(pointer) ||
            analysis->facts[node->index].tainted)
            continue;
        analysis->facts[node->index].tainted = true;
        if (LLVMIsAAllocaInst(pointer) || LLVMIsAArgument(pointer))
            widen(analysis, node, shape_varying, origin);
        else
            for (int i = 0; i < LLVMGetNumOperands(pointer); i++)
                list_push(&pointers, LLVMGetOperand(pointer, i));
    }
    list_free(&pointers);
}

static void taint_written(struct analysis *analysis, const struct node *node,
                          const struct node *origin)
{
    if (!memory_written(node))
        return;
    for (int i = 0; i < LLVMGetNumOperands(node->value); i++)
        if (LLVMGetOperand(node->value, i) != memory_read(node))
            taint(analysis, LLVMGetOperand(node->value, i), origin);
}

/* True of one value, and of `i + 1` written in both arms of an `if`. */
static bool is_same_value(LLVMValueRef a, LLVMValueRef b)
{
    return a == b || (LLVMIsABinaryOperator(a) &&
                      LLVMGetInstructionOpcode(a) == LLVMGetInstructionOpcode(b) &&
                      LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0) &&
                      LLVMGetOperand(a, 1) == LLVMGetOperand(b, 1));
}

/* Whether the ways from `branch` to its join bring different values to a phi there. */
static bool tells_paths_apart(const struct analysis *analysis, const struct node *phi,
                              const struct node *branch)
{
    LLVMValueRef seen = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        const struct block *from = graph_incoming(analysis->graph, phi, i);
        LLVMValueRef value = LLVMGetIncomingValue(phi->value, i);
        if (!from || (from != branch->block && !analysis->split_by[from->index]))
            continue;
        if (seen && !is_same_value(seen, value))
            return true;
        seen = value;
    }
    return false;
}

static void split_group(struct analysis *analysis, const struct node *branch)
{
    /* All that a branch in split code decides is split already, and by the root cause. */
    if (analysis->split_by[branch->block->index])
        return;
    const struct node *origin = analysis->facts[branch->index].origin;

    struct list region = {0};
    list_push(&region, branch->block);
    LIST_EACH (const struct block *, controller, region) {
        LIST_EACH (struct block *, block, controller->dependents) {
            if (analysis->split_by[block->index])
                continue;
            analysis->split_by[block->index] = branch;
            list_push(&region, block);
            LIST_EACH (const struct node *, node, block->nodes) {
                if (LLVMIsAPHINode(node->value))
                    widen(analysis, node, shape_varying, origin);
                taint_written(analysis, node, origin);
            }
        }
    }
    list_free(&region);

    LIST_EACH (const struct node *, node, branch->block->join->nodes) {
        if (!LLVMIsAPHINode(node->value))
            break;
        if (tells_paths_apart(analysis, node, branch))
            widen(analysis, node, shape_varying, origin);
    }
}

static struct fact evaluate_phi(const struct analysis *analysis, const struct node *phi)
{
    struct fact result = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        if (!graph_incoming(analysis->graph, phi, i))
            continue;
        struct fact incoming = fact_of(analysis, LLVMGetIncomingValue(phi->value, i));
        result.shape = shape_merge(result.shape, incoming.shape);
        if (!result.origin)
            result.origin = incoming.origin;
    }
    return result;
}

/* The queue starts in reverse post-order, so all operands have been seen. */
static struct fact evaluate_operation(const struct analysis *analysis, LLVMValueRef instruction)
{
    struct fact result = {0};
    struct shape first[2] = {shape_uniform, shape_uniform};
    bool rest_differs = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        struct fact operand = fact_of(analysis, LLVMGetOperand(instruction, i));
        if (!result.origin)
            result.origin = operand.origin;
        if (i < 2)
            first[i] = operand.shape;
        else
            rest_differs |= shape_differs(operand.shape);
    }
    result.shape =
        rest_differs ? shape_varying : shape_of_operation(instruction, first[0], first[1]);
    return result;
}

static struct fact evaluate(const struct analysis *analysis, const struct node *node)
{
    enum builtin builtin = node->builtin;
    if (builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_SIZE)
        return (struct fact){.shape = shape_of_query(&analysis->group, node), .origin = node};
    if (builtin == BUILTIN_PER_ITEM || builtin == BUILTIN_SCAN || builtin_is_atomic(builtin))
        return (struct fact){.shape = shape_varying, .origin = node};
    if (builtin == BUILTIN_COLLECTIVE || !node->block)
        return (struct fact){.shape = shape_uniform};
    return LLVMIsAPHINode(node->value) ? evaluate_phi(analysis, node)
                                       : evaluate_operation(analysis, node->value);
}

static void solve(struct analysis *analysis)
{
    LIST_EACH (struct node *, node, analysis->graph->nodes)
        enqueue(analysis, node);
    LIST_EACH (const struct node *, node, analysis->queue) {
        analysis->facts[node->index].queued = false;
        struct fact fact = evaluate(analysis, node);
        if (!widen(analysis, node, fact.shape, fact.origin) || !shape_differs(fact.shape))
            continue;
        if (LLVMIsATerminatorInst(node->value))
            split_group(analysis, node);
        else
            taint_written(analysis, node, fact.origin);
    }
}

void check_barriers(const struct graph *graph, struct report *report)
{
    struct analysis analysis = {
        .graph = graph,
        .group = shape_group(graph->function),
        .facts = allocate(graph->nodes.count, sizeof *analysis.facts),
        .split_by = allocate(graph->blocks.count, sizeof *analysis.split_by),
    };
    solve(&analysis);

    LIST_EACH (const struct node *, node, graph->nodes) {
        if (!builtin_is_collective(node->builtin))
            continue;
        report->barriers++;
        const struct node *branch = analysis.split_by[node->block->index];
        if (branch)
            report_barrier(report, node->value, branch->value,
                           analysis.facts[branch->index].origin->value,
                           analysis.split_by[branch->block->index] == branch);
    }
    list_free(&analysis.queue);
    free(analysis.split_by);
    free(analysis.facts);
}
