#include "ir/graph.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>

struct node *graph_node(const struct graph *graph, LLVMValueRef value)
{
    struct node *node;
    HASH_FIND_PTR(graph->node_table, &value, node);
    return node;
}

static struct block *find_block(const struct graph *graph, LLVMBasicBlockRef label)
{
    struct block *block;
    HASH_FIND_PTR(graph->block_table, &label, block);
    return block;
}

struct block *graph_incoming(const struct graph *graph, const struct node *phi, unsigned i)
{
    return find_block(graph, LLVMGetIncomingBlock(phi->value, i));
}

LLVMValueRef phi_input(const struct node *phi, const struct block *from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi->value, i) != from->label)
        i++;
    return LLVMGetIncomingValue(phi->value, i);
}

static struct block *add_block(struct graph *graph, LLVMBasicBlockRef label, struct list *found)
{
    struct block *block = find_block(graph, label);
    if (!block) {
        block = allocate(1, sizeof *block);
        block->label = label;
        HASH_ADD_PTR(graph->block_table, label, block);
        list_push(found, block);
    }
    return block;
}

static void add_edge(struct block *from, struct block *to)
{
    list_push(&from->successors, to);
    list_push(&to->predecessors, from);
}

static bool can_take(LLVMValueRef branch, unsigned successor)
{
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
        return true;
    LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetCondition(branch));
    return !constant || successor == (LLVMIsNull(constant) ? 1 : 0);
}

/* Returns the entry block. */
static struct block *discover_blocks(struct graph *graph)
{
    struct list found = {0};
    struct block *entry = add_block(graph, LLVMGetEntryBasicBlock(graph->function), &found);
    LIST_EACH (struct block *, block, found) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->label);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (can_take(branch, i))
                add_edge(block, add_block(graph, LLVMGetSuccessor(branch, i), &found));
    }
    list_free(&found);
    return entry;
}

/* Appends, in post-order, the blocks reached from `start` that the current walk has not seen.
 * Generated kernels are too deep for recursion. */
static void post_order(struct graph *graph, struct block *start, bool backwards, struct list *order)
{
    struct list stack = {0};
    list_push(&stack, start);
    while (stack.count) {
        struct block *block = stack.items[--stack.count];
        if (!block) {
            list_push(order, stack.items[--stack.count]);
        } else if (block->walk != graph->walks) {
            block->walk = graph->walks;
            list_push(&stack, block);
            list_push(&stack, NULL); /* comes up again when all after the block is done */
            LIST_EACH (struct block *, next,
                       *(backwards ? &block->predecessors : &block->successors))
                list_push(&stack, next);
        }
    }
    list_free(&stack);
}

/* Post-dominators need every block to reach the exit, so an endless loop gets an edge there. */
static void connect_exit(struct graph *graph, const struct list *order)
{
    struct list reaching = {0};
    graph->walks++;
    LIST_EACH (struct block *, block, *order)
        if (!block->successors.count)
            add_edge(block, graph->exit);
    post_order(graph, graph->exit, true, &reaching);
    LIST_EACH (struct block *, block, *order) {
        if (block->walk != graph->walks) {
            add_edge(block, graph->exit);
            post_order(graph, block, true, &reaching);
        }
    }
    list_free(&reaching);
}

static struct block *common_join(struct block *a, struct block *b)
{
    while (a != b) {
        if (a->rank < b->rank)
            a = a->join;
        else
            b = b->join;
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iterative dominator algorithm, on the reversed graph. */
static void find_joins(struct graph *graph)
{
    struct list order = {0};
    graph->walks++;
    post_order(graph, graph->exit, true, &order);
    for (size_t i = 0; i < order.count; i++)
        ((struct block *)order.items[i])->rank = i;

    graph->exit->join = graph->exit;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order.count; i-- > 0;) {
            struct block *block = order.items[i], *join = NULL;
            if (block == graph->exit)
                continue;
            LIST_EACH (struct block *, next, block->successors)
                if (next->join)
                    join = join ? common_join(join, next) : next;
            changed |= join != block->join;
            block->join = join;
        }
    }
    list_free(&order);
}

static void find_control_dependence(const struct graph *graph)
{
    LIST_EACH (struct block *, block, graph->blocks) {
        LIST_EACH (struct block *, next, block->successors) {
            for (; next != block->join; next = next->join) {
                list_push(&block->dependents, next);
                list_push(&next->controllers, block);
                list_push(&next->ways, block->successors.items[next_at]);
            }
        }
    }
}

static struct block *common_dominator(struct block *a, struct block *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* One pass is enough where no goto leads into a loop, and nothing uses the result otherwise. */
static void find_dominators(const struct graph *graph)
{
    LIST_EACH (struct block *, block, graph->blocks) {
        /* Last first, so that many returns in a row take one walk up the tree between them. */
        for (size_t i = block->predecessors.count; i-- > 0;) {
            struct block *before = block->predecessors.items[i];
            if (before->index < block->index)
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, before) : before;
        }
    }
}

/* Walks back from a header's latches. The loops inside it have been found already. */
static void find_loop(struct graph *graph, struct block *header)
{
    struct list found = {0};
    LIST_EACH (struct block *, latch, header->predecessors) {
        if (latch->index >= header->index) {
            header->loop = header;
            list_push(&found, latch);
        }
    }
    LIST_EACH (struct block *, block, found) {
        if (block->index < header->index) {
            graph->irreducible = true;
            continue;
        }
        struct block **owner = &block->loop;
        for (; *owner && *owner != header; owner = &block->outer)
            block = *owner;
        if (*owner)
            continue;
        *owner = header;
        LIST_EACH (struct block *, before, block->predecessors)
            list_push(&found, before);
    }
    list_free(&found);
}

bool block_dominates(const struct block *top, const struct block *block)
{
    while (block->index > top->index)
        block = block->dominator;
    return block == top;
}

bool block_is_in(const struct block *block, const struct block *header)
{
    const struct block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop == header;
}

struct block *block_loop_left(const struct block *from, const struct block *to)
{
    struct block *left = NULL;
    for (struct block *loop = from->loop; !block_is_in(to, loop); loop = loop->outer)
        left = loop;
    return left;
}

LLVMValueRef block_condition(const struct block *block)
{
    LLVMValueRef branch = block_branch(block)->value;
    if (LLVMIsASwitchInst(branch))
        return LLVMGetOperand(branch, 0);
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) ? LLVMGetCondition(branch) : NULL;
}

LLVMValueRef tested_value(LLVMValueRef value, bool *truth)
{
    for (;; value = LLVMGetOperand(value, 0)) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
        LLVMIntPredicate test = opcode == LLVMICmp ? LLVMGetICmpPredicate(value) : 0;
        bool is_bool =
            LLVMTypeOf(value) == LLVMInt1TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)));
        if ((test == LLVMIntEQ || test == LLVMIntNE) && LLVMIsNull(LLVMGetOperand(value, 1)))
            *truth ^= test == LLVMIntEQ;
        else if (opcode == LLVMXor && is_bool && LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
            *truth ^= !LLVMIsNull(LLVMGetOperand(value, 1));
        else if (opcode != LLVMZExt && !(opcode == LLVMTrunc && is_bool))
            return value;
    }
}

LLVMValueRef branch_label(LLVMValueRef branch, unsigned successor)
{
    if (!LLVMIsASwitchInst(branch))
        return LLVMConstNull(LLVMTypeOf(LLVMGetCondition(branch)));
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(branch, successor);
#else
    return LLVMGetOperand(branch, 2 * successor);
#endif
}

static void add_node(struct graph *graph, LLVMValueRef value, struct block *block)
{
    struct node *node = allocate(1, sizeof *node);
    node->value = value;
    node->block = block;
    node->builtin = builtin_of(value);
    node->index = graph->nodes.count;
    HASH_ADD_PTR(graph->node_table, value, node);
    list_push(&graph->nodes, node);
    if (block)
        list_push(&block->nodes, node);
    if (node->builtin == BUILTIN_PROMISE)
        list_push(&graph->promises, node);
}

static void append_block(struct graph *graph, struct block *block)
{
    block->index = graph->blocks.count;
    list_push(&graph->blocks, block);
    if (block->label)
        for (LLVMValueRef i = LLVMGetFirstInstruction(block->label); i;
             i = LLVMGetNextInstruction(i))
            add_node(graph, i, block);
}

void graph_build(struct graph *graph, LLVMValueRef function)
{
    *graph = (struct graph){.function = function, .walks = 1};
    graph->exit = allocate(1, sizeof *graph->exit);

    struct list order = {0};
    post_order(graph, discover_blocks(graph), false, &order);
    connect_exit(graph, &order);

    for (LLVMValueRef p = LLVMGetFirstParam(function); p; p = LLVMGetNextParam(p))
        add_node(graph, p, NULL);
    for (size_t i = order.count; i-- > 0;)
        append_block(graph, order.items[i]);
    append_block(graph, graph->exit);
    list_free(&order);

    find_dominators(graph);
    for (size_t i = graph->blocks.count; i-- > 0;)
        find_loop(graph, graph->blocks.items[i]);
    find_joins(graph);
    find_control_dependence(graph);
}

void graph_free(struct graph *graph)
{
    HASH_CLEAR(hh, graph->node_table);
    HASH_CLEAR(hh, graph->block_table);
    LIST_EACH (struct block *, block, graph->blocks) {
        list_free(&block->nodes);
        list_free(&block->successors);
        list_free(&block->predecessors);
        list_free(&block->dependents);
        list_free(&block->controllers);
        list_free(&block->ways);
        list_free(&block->selected_phis);
    }
    LIST_EACH (struct node *, node, graph->nodes)
        list_free(&node->selectors);
    list_free(&graph->promises);
    list_free_with_items(&graph->blocks);
    list_free_with_items(&graph->nodes);
}
