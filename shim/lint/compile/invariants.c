#include "compile/invariants.h"

#include "ir/memory.h"

#include <stdlib.h>

/* A plain load counts, because a store that changes its result is found where it is made: as a
 * race, or as a write to a private variable that only some work-items make. */
static bool follows_from_operands(const struct node *node)
{
    return !LLVMIsAPHINode(node->value) && !memory_written(node) && !memory_expects_change(node) &&
           !builtin_is_unpredictable(node->builtin) && !builtin_is_collective(node->builtin);
}

/* The innermost loop whose trips can change any operand. `varies_in` has that loop by node. */
static const struct block *loop_of_operands(const struct graph *graph, const struct node *node,
                                            const struct block **varies_in)
{
    const struct block *inner = NULL;
    for (int i = 0; i < LLVMGetNumOperands(node->value); i++) {
        const struct node *operand = graph_node(graph, LLVMGetOperand(node->value, i));
        const struct block *loop = operand ? varies_in[operand->index] : NULL;
        if (loop && (!inner || loop->index > inner->index))
            inner = loop;
    }
    return inner;
}

void invariants_bypass_phis(LLVMValueRef function)
{
    struct graph graph;
    graph_build(&graph, function);
    const struct block **varies_in = allocate(graph.nodes.count, sizeof *varies_in);
    LIST_EACH (const struct node *, node, graph.nodes) {
        if (!node->block || !node->block->dominator || graph.irreducible)
            continue;
        const struct block *loop = loop_of_operands(&graph, node, varies_in);
        bool passes_on = LLVMIsAPHINode(node->value) && LLVMCountIncoming(node->value) == 1;
        if (passes_on && block_is_in(node->block, loop)) {
            LLVMReplaceAllUsesWith(node->value, LLVMGetIncomingValue(node->value, 0));
            LLVMInstructionEraseFromParent(node->value);
        } else {
            varies_in[node->index] = follows_from_operands(node) ? loop : node->block->loop;
        }
    }
    free(varies_in);
    graph_free(&graph);
}
