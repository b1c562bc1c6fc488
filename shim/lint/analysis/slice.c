#include "analysis/slice.h"

#include "ir/memory.h"
#include "ir/selectors.h"

#include <stdlib.h>

static void add_branches(struct set *nodes, const struct list *blocks)
{
    LIST_EACH (const struct block *, block, *blocks)
        set_add_node(nodes, block_branch(block));
}

static void add_inputs(const struct graph *graph, struct set *nodes, const struct node *node)
{
    for (int i = 0; node->block && i < LLVMGetNumOperands(node->value); i++)
        set_add_node(nodes, graph_node(graph, LLVMGetOperand(node->value, i)));
    add_branches(nodes, &node->selectors);
    if (node->block && (node == block_branch(node->block) || memory_written(node)))
        add_branches(nodes, &node->block->controllers);

    /* A private variable rests on all that is stored in it. */
    if (!is_pointer(node->value) || memory_is_shared(node->value) ||
        !memory_may_be_private(node->value))
        return;
    for (LLVMUseRef use = LLVMGetFirstUse(node->value); use; use = LLVMGetNextUse(use)) {
        struct node *user = graph_node(graph, LLVMGetUser(use));
        if (user && (is_pointer(user->value) || memory_written(user)))
            set_add_node(nodes, user);
    }
}

void slice_find_deciders(const struct slice *slice, const bool *dead, struct set *deciders)
{
    set_clear(deciders);
    LIST_EACH (const struct node *, target, slice->targets.members)
        if (!dead || !dead[target->block->index])
            LIST_EACH (struct block *, controller, target->block->controllers)
                set_add_block(deciders, controller);
    LIST_EACH (const struct block *, block, deciders->members)
        LIST_EACH (struct block *, controller, block->controllers)
            set_add_block(deciders, controller);
}

static int by_index(const void *a, const void *b)
{
    const struct node *first = *(void *const *)a, *second = *(void *const *)b;
    return (first->index > second->index) - (first->index < second->index);
}

void slice_find_decided(const struct slice *slice, const struct graph *graph,
                        const struct block *decider, size_t enough, struct list *targets)
{
    struct set decided = set_new(graph);
    LIST_EACH (struct block *, block, decider->dependents)
        set_add_block(&decided, block);
    LIST_EACH (const struct block *, block, decided.members) {
        if (targets->count > enough)
            break;
        LIST_EACH (struct node *, node, block->nodes)
            if (set_has(&slice->targets, node->index))
                list_push(targets, node);
        if (set_has(&slice->deciders, block->index))
            LIST_EACH (struct block *, next, block->dependents)
                set_add_block(&decided, next);
    }
    qsort(targets->items, targets->count, sizeof(void *), by_index);
    set_free(&decided);
}

/* Takes `targets` over. */
static struct slice slice_new(struct graph *graph, struct set targets)
{
    struct slice slice = {targets, set_new(graph), set_new(graph)};
    LIST_EACH (const struct node *, call, targets.members)
        if (builtin_is_collective(call->builtin))
            for (unsigned i = builtin_first_shared_argument(call->value);
                 i < LLVMGetNumArgOperands(call->value); i++)
                set_add_node(&slice.nodes, graph_node(graph, LLVMGetOperand(call->value, i)));
    slice_find_deciders(&slice, NULL, &slice.deciders);
    add_branches(&slice.nodes, &slice.deciders.members);
    if (!slice.nodes.members.count)
        return slice;
    selectors_find(graph);
    LIST_EACH (struct node *, promise, graph->promises)
        set_add_node(&slice.nodes, promise);
    LIST_EACH (const struct node *, node, slice.nodes.members)
        add_inputs(graph, &slice.nodes, node);
    return slice;
}

struct slice slice_of_calls(struct graph *graph, bool (*is_target)(enum builtin))
{
    struct set targets = set_new(graph);
    LIST_EACH (struct node *, node, graph->nodes)
        if (is_target(node->builtin))
            set_add_node(&targets, node);
    return slice_new(graph, targets);
}

struct slice slice_of_block(struct graph *graph, const struct block *block)
{
    struct set targets = set_new(graph);
    set_add_node(&targets, block_branch(block));
    return slice_new(graph, targets);
}

void slice_free(struct slice *slice)
{
    set_free(&slice->targets);
    set_free(&slice->deciders);
    set_free(&slice->nodes);
}
