#include "fold.h"

#include "counter.h"
#include "memory.h"

#include <stdlib.h>
#include <string.h>

struct folder folder_new(const struct graph *graph, const struct launch *launch,
                         const struct witness *witness, int item)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(graph->function));
    return (struct folder){
        .graph = graph,
        .launch = launch,
        .witness = witness,
        .item = item,
        .values = allocate(graph->nodes.count, sizeof(LLVMValueRef)),
        .builder = LLVMCreateBuilderInContext(context),
        .word = LLVMInt64TypeInContext(context),
    };
}

void folder_free(struct folder *folder)
{
    LLVMDisposeBuilder(folder->builder);
    free(folder->values);
}

static LLVMValueRef compute(const struct folder *folder, LLVMValueRef value);

LLVMValueRef fold_value(const struct folder *folder, LLVMValueRef value)
{
    LLVMValueRef known = launch_constant(folder->launch, folder->graph, value);
    if (known)
        return known;
    /* Any address will do for an object, if it is far from the others. */
    if (folder->witness && is_pointer(value) &&
        (LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value)))
        return LLVMConstInt(folder->word, (uint64_t)(uintptr_t)value << 32, false);
    const struct node *node = graph_node(folder->graph, value);
    return node                         ? folder->values[node->index]
           : LLVMIsAConstantExpr(value) ? compute(folder, value)
                                        : NULL;
}

static LLVMValueRef address_of(const struct folder *folder, LLVMValueRef element)
{
    struct sum sum = {.parts = {{memory_parent(element), 1}}, .count = 1};
    if (!sum_add_offset(&sum, element, folder->graph))
        return NULL;
    for (unsigned i = 0; i < sum.count; i++) {
        LLVMValueRef part = fold_value(folder, sum.parts[i].value);
        if (!part)
            return NULL;
        sum.constant += LLVMConstIntGetSExtValue(part) * sum.parts[i].scale;
    }
    return LLVMConstInt(folder->word, sum.constant, false);
}

static LLVMValueRef compute(const struct folder *folder, LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMGetElementPtr)
        return address_of(folder, value);
    LLVMValueRef first =
        LLVMGetNumOperands(value) ? fold_value(folder, LLVMGetOperand(value, 0)) : NULL;
    if (!first || !is_word(value) || opcode == LLVMPtrToInt)
        return NULL;
    if (is_word_cast(value))
        return LLVMBuildIntCast2(folder->builder, first,
                                 is_pointer(value) ? folder->word : LLVMTypeOf(value),
                                 opcode == LLVMSExt, "");
    if (opcode == LLVMSelect)
        return fold_value(folder, LLVMGetOperand(value, LLVMIsNull(first) ? 2 : 1));
    if (!LLVMIsAICmpInst(value) && !LLVMIsABinaryOperator(value))
        return NULL;
    LLVMValueRef second = fold_value(folder, LLVMGetOperand(value, 1));
    if (!second)
        return NULL;
    /* A division by zero folds to no integer. */
    return LLVMIsAConstantInt(
        opcode == LLVMICmp
            ? LLVMBuildICmp(folder->builder, LLVMGetICmpPredicate(value), first, second, "")
            : LLVMBuildBinOp(folder->builder, opcode, first, second, ""));
}

static LLVMValueRef ask(const struct folder *folder, const struct node *query)
{
    static const struct witness anyone;
    int dimension = builtin_dimension(query->value);
    if (dimension < 0)
        return NULL;
    bool is_personal =
        builtin_is_id(query->builtin) || query->builtin == BUILTIN_GROUP_ID ||
        (query->builtin == BUILTIN_LOCAL_SIZE && launch_is_ragged(folder->launch, dimension));
    if (is_personal && !folder->witness)
        return NULL;
    uint64_t answer = launch_answer(folder->launch, query->builtin, dimension,
                                    is_personal ? folder->witness : &anyone, folder->item);
    return answer == UNKNOWN ? NULL : LLVMConstInt(LLVMTypeOf(query->value), answer, false);
}

void fold_node(struct folder *folder, const struct node *node)
{
    folder->values[node->index] =
        builtin_is_query(node->builtin) ? ask(folder, node) : compute(folder, node->value);
}

const struct block *fold_way(const struct folder *folder, const struct block *block)
{
    if (!block_condition(block))
        return block->successors.items[0];
    LLVMValueRef branch = block_branch(block)->value;
    LLVMValueRef tested = fold_value(folder, block_condition(block));
    unsigned choice = LLVMGetNumSuccessors(branch) - 1;
    while (choice && branch_label(branch, choice) != tested)
        choice--;
    LIST_EACH (const struct block *, next, block->successors)
        if (tested && next->label == LLVMGetSuccessor(branch, choice))
            return next;
    return NULL;
}

/* The one value that all its ways in bring. A loop's later trips have not been seen. */
static LLVMValueRef fold_phi(const struct folder *folder, const struct node *phi, const bool *dead)
{
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        const struct block *from = graph_incoming(folder->graph, phi, i);
        if (from && from->index >= phi->block->index)
            return NULL;
        if (!from || dead[from->index])
            continue;
        LLVMValueRef value = fold_value(folder, LLVMGetIncomingValue(phi->value, i));
        if (!value || (result && value != result))
            return NULL;
        result = value;
    }
    return result;
}

bool *fold_dead_blocks(const struct graph *graph, const struct launch *launch)
{
    bool *dead = allocate(graph->blocks.count, sizeof *dead);
    if (graph->irreducible)
        return dead;
    memset(dead + 1, true, graph->blocks.count - 1);
    struct folder folder = folder_new(graph, launch, NULL, 0);
    LIST_EACH (const struct block *, block, graph->blocks) {
        if (dead[block->index] || !block->label)
            continue;
        LIST_EACH (const struct node *, node, block->nodes) {
            if (LLVMIsAPHINode(node->value))
                folder.values[node->index] = fold_phi(&folder, node, dead);
            else
                fold_node(&folder, node);
        }
        const struct block *way = fold_way(&folder, block);
        LIST_EACH (const struct block *, next, block->successors)
            dead[next->index] &= way && way != next;
    }
    folder_free(&folder);
    return dead;
}
