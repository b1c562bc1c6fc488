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

static const struct shape uniform = {SHAPE_UNIFORM, 0}, varying = {SHAPE_VARYING, 0};

static struct fact fact_of(const struct analysis *analysis, LLVMValueRef value)
{
    const struct node *node = graph_node(analysis->graph, value);
    if (node)
        return analysis->facts[node->index];
    return (struct fact){.shape = uniform};
}

static void enqueue(struct analysis *analysis, struct node *node)
{
    if (node && !analysis->facts[node->index].queued) {
        analysis->facts[node->index].queued = true;
        list_push(&analysis->queue, node);
    }
}

/* Moves a node down the lattice, and tells whether that was news. */
static bool lower(struct analysis *analysis, const struct node *node, struct shape shape,
                  const struct node *origin)
{
    struct fact *fact = &analysis->facts[node->index];
    shape = shape_merge(fact->shape, shape);
    if (shape.kind == fact->shape.kind)
        return false;
    fact->shape = shape;
    if (!fact->origin)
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
            lower(analysis, node, varying, origin);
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
        if (seen && seen != value)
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
                    lower(analysis, node, varying, origin);
                taint_written(analysis, node, origin);
            }
        }
    }
    list_free(&region);

    LIST_EACH (const struct node *, node, branch->block->join->nodes) {
        if (!LLVMIsAPHINode(node->value))
            break;
        if (tells_paths_apart(analysis, node, branch))
            lower(analysis, node, varying, origin);
    }
}

/* What a node's operands, or for a source of divergence the node itself, make of it. */
static struct fact evaluate(const struct analysis *analysis, const struct node *node)
{
    LLVMValueRef value = node->value;
    if (node->builtin == BUILTIN_ID) {
        struct shape shape = shape_of_id(&analysis->group, value);
        return (struct fact){.shape = shape, .origin = shape_differs(shape) ? node : NULL};
    }
    if (node->builtin == BUILTIN_PER_ITEM || node->builtin == BUILTIN_SCAN ||
        builtin_is_atomic(node->builtin))
        return (struct fact){.shape = varying, .origin = node};
    if (node->builtin == BUILTIN_COLLECTIVE || !node->block)
        return (struct fact){.shape = uniform};

    bool is_phi = LLVMIsAPHINode(value);
    struct fact result = {0};
    struct shape first[2] = {uniform, uniform};
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        if (is_phi && !graph_incoming(analysis->graph, node, i))
            continue;
        struct fact operand = fact_of(analysis, LLVMGetOperand(value, i));
        if (!is_phi && operand.shape.kind == SHAPE_UNSEEN)
            return operand;
        result.shape = shape_merge(result.shape, operand.shape);
        if (!result.origin)
            result.origin = operand.origin;
        if (i < 2)
            first[i] = operand.shape;
    }
    if (!is_phi && shape_differs(result.shape))
        result.shape = shape_of_arithmetic(&analysis->group, value, first[0], first[1]);
    if (!shape_differs(result.shape))
        result.origin = NULL;
    return result;
}

static void solve(struct analysis *analysis)
{
    LIST_EACH (struct node *, node, analysis->graph->nodes)
        enqueue(analysis, node);
    LIST_EACH (const struct node *, node, analysis->queue) {
        analysis->facts[node->index].queued = false;
        struct fact fact = evaluate(analysis, node);
        if (!lower(analysis, node, fact.shape, fact.origin) || !shape_differs(fact.shape))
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
