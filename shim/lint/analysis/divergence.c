#include "analysis/divergence.h"

#include "ir/memory.h"
#include "ir/promise.h"
#include "launch/evaluate.h"

#include <stdlib.h>

static struct fact fact_of(const struct divergence *divergence, LLVMValueRef value)
{
    const struct node *node = graph_node(divergence->graph, value);
    if (node)
        return divergence->facts[node->index];
    return (struct fact){.shape = shape_of_constant(value)};
}

static void enqueue(struct divergence *divergence, struct node *node)
{
    if (node && !divergence->facts[node->index].queued &&
        !(node->block && divergence->dead[node->block->index])) {
        divergence->facts[node->index].queued = true;
        list_push(&divergence->queue, node);
    }
}

/* Merges a shape into a node's, and tells whether that was news. */
static bool widen(struct divergence *divergence, const struct node *node, struct shape shape,
                  const struct node *origin)
{
    struct fact *fact = &divergence->facts[node->index];
    shape = shape_merge(fact->shape, shape);
    if (shape_differs(shape) && !shape.base)
        shape.base = node;
    if (shape_equal(shape, fact->shape))
        return false;
    divergence->differing += shape_differs(shape) && !shape_differs(fact->shape);
    fact->shape = shape;
    if (!fact->origin && shape_differs(shape))
        fact->origin = origin;
    for (LLVMUseRef use = LLVMGetFirstUse(node->value); use; use = LLVMGetNextUse(use))
        enqueue(divergence, graph_node(divergence->graph, LLVMGetUser(use)));
    return true;
}

/* Private variables that did not become SSA values, such as arrays with a computed index, have one
 * shape for their whole life. Calling the variable's address varying makes every load of it so. */
static void taint(struct divergence *divergence, LLVMValueRef address, const struct node *origin)
{
    struct list pointers = {0};
    list_push(&pointers, address);
    LIST_EACH (LLVMValueRef, pointer, pointers) {
        const struct node *node = graph_node(divergence->graph, pointer);
        if (!node || !is_pointer(pointer) || !memory_may_be_private(pointer) ||
            divergence->facts[node->index].tainted)
            continue;
        divergence->facts[node->index].tainted = true;
        if (LLVMIsAAllocaInst(pointer) || LLVMIsAArgument(pointer))
            widen(divergence, node, shape_varying, origin);
        else
            for (int i = 0; i < LLVMGetNumOperands(pointer); i++)
                list_push(&pointers, LLVMGetOperand(pointer, i));
    }
    list_free(&pointers);
}

static void taint_written(struct divergence *divergence, const struct node *node,
                          const struct node *origin)
{
    if (!memory_written(node))
        return;
    for (int i = 0; i < LLVMGetNumOperands(node->value); i++)
        if (LLVMGetOperand(node->value, i) != memory_read(node))
            taint(divergence, LLVMGetOperand(node->value, i), origin);
}

static struct fact evaluate_phi(const struct divergence *divergence, const struct node *phi)
{
    struct fact result = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        if (!graph_incoming(divergence->graph, phi, i))
            continue;
        struct fact incoming = fact_of(divergence, LLVMGetIncomingValue(phi->value, i));
        result.shape = shape_merge(result.shape, incoming.shape);
        if (!result.origin)
            result.origin = incoming.origin;
    }
    return result;
}

/* The queue starts in reverse post-order, so all operands have been seen. */
static struct fact evaluate_operation(const struct divergence *divergence, LLVMValueRef instruction)
{
    struct fact result = {0};
    struct shape first[2] = {shape_uniform, shape_uniform};
    bool rest_differs = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        struct fact operand = fact_of(divergence, LLVMGetOperand(instruction, i));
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

static struct fact evaluate(const struct divergence *divergence, const struct node *node)
{
    enum builtin builtin = node->builtin;
    LLVMValueRef known = launch_constant(divergence->launch, divergence->graph, node->value);
    if (known || !node->block)
        return (struct fact){.shape = known ? shape_of_constant(known) : shape_uniform};
    if (builtin_is_query(builtin) &&
        !divergence_differs(divergence, LLVMGetOperand(node->value, 0)))
        return (struct fact){.shape = shape_of_query(divergence->launch, node), .origin = node};
    if (builtin_is_unpredictable(builtin) && !memory_is_load(node))
        return (struct fact){.shape = shape_varying, .origin = node};
    if (builtin_is_collective(builtin))
        return (struct fact){.shape = shape_uniform};
    return LLVMIsAPHINode(node->value) ? evaluate_phi(divergence, node)
                                       : evaluate_operation(divergence, node->value);
}

static void settle(struct divergence *divergence)
{
    LIST_EACH (const struct node *, node, divergence->queue) {
        divergence->facts[node->index].queued = false;
        struct fact fact = evaluate(divergence, node);
        /* A launch with a local size may break the promise, and that is left to the solver. */
        if (!shape_differs(fact.shape) && !launch_has_local_size(divergence->launch))
            fact.shape.sizes |= divergence->promised_sizes[node->index];
        if (widen(divergence, node, fact.shape, fact.origin) && shape_differs(fact.shape))
            taint_written(divergence, node, fact.origin);
    }
    divergence->queue.count = 0;
}

struct divergence divergence_new(const struct graph *graph, const struct launch *launch)
{
    struct divergence divergence = {
        .graph = graph,
        .launch = launch,
        .facts = allocate(graph->nodes.count, sizeof *divergence.facts),
        .dead = find_dead_blocks(graph, launch),
        .partial = allocate(graph->blocks.count, sizeof *divergence.partial),
        .promised_sizes = promise_find_sizes(graph).multiples,
    };
    LIST_EACH (struct node *, node, graph->nodes)
        enqueue(&divergence, node);
    settle(&divergence);
    return divergence;
}

void divergence_free(struct divergence *divergence)
{
    for (size_t i = 0; i < divergence->graph->nodes.count; i++) {
        LIST_EACH (struct race *, race, divergence->facts[i].races)
            list_free(&race->path);
        list_free_with_items(&divergence->facts[i].races);
    }
    list_free(&divergence->promises);
    list_free(&divergence->queue);
    free(divergence->promised_sizes);
    free(divergence->dead);
    free(divergence->partial);
    free(divergence->facts);
}

bool divergence_differs(const struct divergence *divergence, LLVMValueRef value)
{
    const struct node *node = graph_node(divergence->graph, value);
    return node && shape_differs(divergence->facts[node->index].shape);
}

void divergence_add_branch(struct divergence *divergence, const struct node *branch)
{
    const struct node *origin = divergence->facts[branch->index].origin;
    divergence->facts[branch->index].diverges = true;
    LIST_EACH (const struct node *, phi, branch->block->selected_phis)
        widen(divergence, phi, shape_varying, origin);

    struct list region = {0};
    list_push(&region, branch->block);
    LIST_EACH (const struct block *, controller, region) {
        LIST_EACH (struct block *, block, controller->dependents) {
            if (divergence->partial[block->index] || divergence->dead[block->index])
                continue;
            divergence->partial[block->index] = true;
            list_push(&region, block);
            /* The events that a wait is given stay as they are. */
            LIST_EACH (const struct node *, node, block->nodes)
                if (!builtin_is_collective(node->builtin))
                    taint_written(divergence, node, origin);
        }
    }
    list_free(&region);
    settle(divergence);
}

void divergence_add_race(struct divergence *divergence, const struct node *load, struct race *race)
{
    list_push(&divergence->facts[load->index].races, race);
    widen(divergence, load, shape_varying, load);
    taint_written(divergence, load, load);
    settle(divergence);
}
