#include "gates.h"

#include "set.h"

#include <stdlib.h>

/* What the ways out of one block bring to the phi in hand. */
struct outlook {
    size_t walk;
    LLVMValueRef value;
    const struct block *way;
    bool many_values, many_ways;
};

struct search {
    const struct graph *graph;
    struct outlook *outlooks; /* by block */
    size_t walk;              /* an outlook from an earlier walk is out of date */
    struct list queue;
    struct set controllers;
};

static void add_gate(struct node *phi, struct block *gate)
{
    list_push(&phi->gates, gate);
    list_push(&gate->gated, phi);
}

/* True of one value, and of `i + 1` written in both arms of an `if`. */
static bool is_same_value(LLVMValueRef a, LLVMValueRef b)
{
    return a == b || (LLVMIsABinaryOperator(a) &&
                      LLVMGetInstructionOpcode(a) == LLVMGetInstructionOpcode(b) &&
                      LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0) &&
                      LLVMGetOperand(a, 1) == LLVMGetOperand(b, 1));
}

/* Notes that `way` out of `block` brings what `after` says. */
static void bring(struct search *search, struct node *phi, struct block *block,
                  const struct block *way, struct outlook after)
{
    struct outlook *outlook = &search->outlooks[block->index];
    if (outlook->walk != search->walk) {
        *outlook = (struct outlook){search->walk, after.value, way, after.many_values, false};
        list_push(&search->queue, block);
        return;
    }
    bool was_gate = outlook->many_values && outlook->many_ways;
    outlook->many_ways |= way != outlook->way;
    if (!outlook->many_values &&
        (after.many_values || !is_same_value(after.value, outlook->value))) {
        outlook->many_values = true;
        list_push(&search->queue, block);
    }
    if (!was_gate && outlook->many_values && outlook->many_ways)
        add_gate(phi, block);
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
                  (struct outlook){.value = LLVMGetIncomingValue(phi->value, i)});
    }
    LIST_EACH (const struct block *, block, search->queue) {
        if (block == merge)
            continue;
        LIST_EACH (struct block *, controller, block->controllers) {
            bool comes_round = merge != top && controller->index >= merge->index &&
                               block_is_in(merge, controller->loop);
            if (controller->index >= top->index && !comes_round)
                bring(search, phi, controller, block->ways.items[controller_at],
                      search->outlooks[block->index]);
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

static void gate_all_phis(const struct block *block, struct block *gate)
{
    LIST_EACH (struct node *, node, block->nodes) {
        if (!LLVMIsAPHINode(node->value))
            break;
        add_gate(node, gate);
    }
}

static void gate_by_controllers(struct search *search, const struct block *block,
                                struct block *start, const struct block *loop)
{
    find_controllers(search, start, loop);
    LIST_EACH (struct block *, gate, search->controllers.members)
        gate_all_phis(block, gate);
}

/* A `continue` that leads round every exit lets work-items meet again on different trips. */
static void gate_by_shortcuts(struct search *search, struct block *header)
{
    find_controllers(search, header, header);
    LIST_EACH (const struct block *, block, search->controllers.members)
        LIST_EACH (struct block *, gate, block->controllers)
            if (block_is_in(gate, header) && block_is_in(gate->join, header))
                gate_all_phis(header, gate);
}

static void find_in_block(struct search *search, struct block *block)
{
    if (search->graph->irreducible) {
        LIST_EACH (struct block *, before, block->predecessors)
            gate_by_controllers(search, block, before, NULL);
        return;
    }
    /* A value leaves its loop only through a phi in a block that the exit has to itself. */
    const struct block *left = block_loop_left(block->dominator, block);
    if (left && block->predecessors.count == 1) {
        gate_by_controllers(search, block, block->dominator, left);
        return;
    }
    bool is_header = block->loop == block;
    if (is_header)
        gate_by_shortcuts(search, block);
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

void gates_find(const struct graph *graph)
{
    struct search search = {
        .graph = graph,
        .outlooks = allocate(graph->blocks.count, sizeof *search.outlooks),
        .controllers = set_new(graph),
    };
    LIST_EACH (struct block *, block, graph->blocks)
        if (block->label && LLVMIsAPHINode(LLVMGetFirstInstruction(block->label)))
            find_in_block(&search, block);
    set_free(&search.controllers);
    list_free(&search.queue);
    free(search.outlooks);
}
