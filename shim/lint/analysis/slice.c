#include "analysis/slice.h"

#include "ir/memory.h"
#include "ir/selectors.h"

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
    LIST_EACH (const struct node *, barrier, slice->barriers)
        if (!dead || !dead[barrier->block->index])
            LIST_EACH (struct block *, controller, barrier->block->controllers)
                set_add_block(deciders, controller);
    LIST_EACH (const struct block *, block, deciders->members)
        LIST_EACH (struct block *, controller, block->controllers)
            set_add_block(deciders, controller);
}

struct slice slice_new(const struct graph *graph)
{
    struct slice slice = {.deciders = set_new(graph), .nodes = set_new(graph)};
    LIST_EACH (struct node *, node, graph->nodes) {
        if (!builtin_is_collective(node->builtin))
            continue;
        list_push(&slice.barriers, node);
        for (unsigned i = builtin_first_shared_argument(node->value);
             i < LLVMGetNumArgOperands(node->value); i++)
            set_add_node(&slice.nodes, graph_node(graph, LLVMGetOperand(node->value, i)));
    }
    slice_find_deciders(&slice, NULL, &slice.deciders);
    add_branches(&slice.nodes, &slice.deciders.members);
    if (slice.nodes.members.count)
        selectors_find(graph);
    LIST_EACH (const struct node *, node, slice.nodes.members)
        add_inputs(graph, &slice.nodes, node);
    return slice;
}

void slice_free(struct slice *slice)
{
    list_free(&slice->barriers);
    set_free(&slice->deciders);
    set_free(&slice->nodes);
}
