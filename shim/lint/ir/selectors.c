#include "ir/selectors.h"

#include "ir/set.h"

#include <stdlib.h>

/* The values that the phi being searched gets, by the successors of one block. */
struct outcome {
    size_t walk;
    LLVMValueRef value;
    const struct block *way;
    bool many_values, many_ways;
};

struct search {
    const struct graph *graph;
    struct outcome *outcomes; /* by block */
    size_t walk;              /* an outcome from an earlier walk is out of date */
    struct list queue;
    struct set controllers;
};

static void add_selector(struct node *phi, struct block *selector)
{
    list_push(&phi->selectors, selector);
    list_push(&selector->selected_phis, phi);
}

/* True of one value, and of `i + 1` written in both arms of an `if`. */
static bool is_same_value(LLVMValueRef a, LLVMValueRef b)
{
    return a == b || (LLVMIsABinaryOperator(a) &&
                      LLVMGetInstructionOpcode(a) == LLVMGetInstructionOpcode(b) &&
                      LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0) &&
                      LLVMGetOperand(a, 1) == LLVMGetOperand(b, 1));
}

/* Records that going from `block` to its successor `way` gives the phi the values of `after`. */
static void bring(struct search *search, struct node *phi, struct block *block,
                  const struct block *way, struct outcome after)
{
    struct outcome *outcome = &search->outcomes[block->index];
    if (outcome->walk != search->walk) {
        *outcome = (struct outcome){search->walk, after.value, way, after.many_values, false};
        list_push(&search->queue, block);
        return;
    }
    bool was_selector = outcome->many_values && outcome->many_ways;
    outcome->many_ways |= way != outcome->way;
    if (!outcome->many_values &&
        (after.many_values || !is_same_value(after.value, outcome->value))) {
        outcome->many_values = true;
        list_push(&search->queue, block);
    }
    if (!was_selector && outcome->many_values && outcome->many_ways)
        add_selector(phi, block);
}

/* A branch picks among a phi's values if two of its ways lead to the phi, and not all with the same
 * value. Only branches from `top` on count, and only within one trip of the loops around the phi.
 */
static void find_choices(struct search *search, struct node *phi, const struct block *top)
{
    const struct block *merge = phi->block;
    search->walk++;
    search->queue.count = 0;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        struct block *from = graph_incoming(search->graph, phi, i);
        if (from && from->index >= top->index)
            bring(search, phi, from, NULL,
                  (struct outcome){.value = LLVMGetIncomingValue(phi->value, i)});
    }
    LIST_EACH (const struct block *, block, search->queue) {
        if (block == merge)
            continue;
        LIST_EACH (struct block *, controller, block->controllers) {
            bool comes_round = merge != top && controller->index >= merge->index &&
                               block_is_in(merge, controller->loop);
            if (controller->index >= top->index && !comes_round)
                bring(search, phi, controller, block->ways.items[controller_at],
                      search->outcomes[block->index]);
        }
    }
}

/* Collects the blocks of a loop that decide, directly or not, whether `start` runs. */
static void find_controllers(struct search *search, struct block *start, const struct block *loop)
{
    set_clear(&search->controllers);
    set_add_block(&search->controllers, start);
    LIST_EACH (const struct block *, block, search->controllers.members)
        LIST_EACH (struct block *, controller, block->controllers)
            if (block_is_in(controller, loop))
                set_add_block(&search->controllers, controller);
}

static void select_all_phis(const struct block *block, struct block *selector)
{
    LIST_EACH (struct node *, node, block->nodes) {
        if (!LLVMIsAPHINode(node->value))
            break;
        add_selector(node, selector);
    }
}

static void select_by_controllers(struct search *search, const struct block *block,
                                  struct block *start, const struct block *loop)
{
    find_controllers(search, start, loop);
    LIST_EACH (struct block *, selector, search->controllers.members)
        select_all_phis(block, selector);
}

/* A `continue` that leads round every exit lets work-items meet again on different trips. */
static void select_by_shortcuts(struct search *search, struct block *header)
{
    find_controllers(search, header, header);
    LIST_EACH (const struct block *, block, search->controllers.members)
        LIST_EACH (struct block *, selector, block->controllers)
            if (block_is_in(selector, header) && block_is_in(selector->join, header))
                select_all_phis(header, selector);
}

static void find_in_block(struct search *search, struct block *block)
{
    if (search->graph->irreducible) {
        LIST_EACH (struct block *, before, block->predecessors)
            select_by_controllers(search, block, before, NULL);
        return;
    }
    /* A value leaves its loop only through a phi in a block that the exit has to itself. */
    const struct block *left = block_loop_left(block->dominator, block);
    if (left && block->predecessors.count == 1) {
        select_by_controllers(search, block, block->dominator, left);
        return;
    }
    bool is_header = block->loop == block;
    if (is_header)
        select_by_shortcuts(search, block);
    LIST_EACH (struct node *, node, block->nodes) {
        if (!LLVMIsAPHINode(node->value))
            break;
        if (is_header)
            find_choices(search, node, block);
        /* A goto can give a header several ways in. */
        if (!is_header || block->dominator->successors.count > 1)
            find_choices(search, node, left ? left : block->dominator);
    }
}

void selectors_find(struct graph *graph)
{
    if (graph->has_selectors)
        return;
    graph->has_selectors = true;
    struct search search = {
        .graph = graph,
        .outcomes = allocate(graph->blocks.count, sizeof *search.outcomes),
        .controllers = set_new(graph),
    };
    LIST_EACH (struct block *, block, graph->blocks)
        if (block->label && LLVMIsAPHINode(LLVMGetFirstInstruction(block->label)))
            find_in_block(&search, block);
    set_free(&search.controllers);
    list_free(&search.queue);
    free(search.outcomes);
}
