#include "launch/evaluate.h"

#include "ir/memory.h"

#include <stdlib.h>
#include <string.h>

struct evaluator evaluator_new(const struct graph *graph, const struct launch *launch,
                               const struct witness *witness, int item)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(graph->function));
    return (struct evaluator){
        .graph = graph,
        .launch = launch,
        .witness = witness,
        .item = item,
        .values = allocate(graph->nodes.count, sizeof(LLVMValueRef)),
        .builder = LLVMCreateBuilderInContext(context),
        .word = LLVMInt64TypeInContext(context),
    };
}

void evaluator_free(struct evaluator *evaluator)
{
    LLVMDisposeBuilder(evaluator->builder);
    free(evaluator->values);
}

static LLVMValueRef compute(const struct evaluator *evaluator, LLVMValueRef value);

LLVMValueRef evaluator_value(const struct evaluator *evaluator, LLVMValueRef value)
{
    LLVMValueRef known = launch_constant(evaluator->launch, evaluator->graph, value);
    if (known)
        return known;
    /* Any address will do for an object, if it is far from the others. */
    if (evaluator->witness && is_pointer(value) &&
        (LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value)))
        return LLVMConstInt(evaluator->word, (uint64_t)(uintptr_t)value << 32, false);
    const struct node *node = graph_node(evaluator->graph, value);
    return node                         ? evaluator->values[node->index]
           : LLVMIsAConstantExpr(value) ? compute(evaluator, value)
                                        : NULL;
}

LLVMValueRef evaluate_sum(const struct evaluator *evaluator, const struct sum *sum)
{
    uint64_t total = sum->constant;
    for (unsigned i = 0; i < sum->count; i++) {
        LLVMValueRef part = evaluator_value(evaluator, sum->parts[i].value);
        if (!part)
            return NULL;
        total += LLVMConstIntGetSExtValue(part) * sum->parts[i].scale;
    }
    return LLVMConstInt(evaluator->word, total, false);
}

static LLVMValueRef address_of(const struct evaluator *evaluator, LLVMValueRef element)
{
    struct sum sum = {.parts = {{memory_parent(element), 1}}, .count = 1};
    return sum_add_offset(&sum, element, evaluator->graph) ? evaluate_sum(evaluator, &sum) : NULL;
}

static LLVMValueRef compute(const struct evaluator *evaluator, LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMGetElementPtr)
        return address_of(evaluator, value);
    LLVMValueRef first =
        LLVMGetNumOperands(value) ? evaluator_value(evaluator, LLVMGetOperand(value, 0)) : NULL;
    if (!first || !is_word(value) || opcode == LLVMPtrToInt)
        return NULL;
    if (is_word_cast(value))
        return LLVMBuildIntCast2(evaluator->builder, first,
                                 is_pointer(value) ? evaluator->word : LLVMTypeOf(value),
                                 opcode == LLVMSExt, "");
    if (opcode == LLVMSelect)
        return evaluator_value(evaluator, LLVMGetOperand(value, LLVMIsNull(first) ? 2 : 1));
    if (!LLVMIsAICmpInst(value) && !LLVMIsABinaryOperator(value))
        return NULL;
    LLVMValueRef second = evaluator_value(evaluator, LLVMGetOperand(value, 1));
    if (!second)
        return NULL;
    /* A division by zero folds to no integer. */
    return LLVMIsAConstantInt(
        opcode == LLVMICmp
            ? LLVMBuildICmp(evaluator->builder, LLVMGetICmpPredicate(value), first, second, "")
            : LLVMBuildBinOp(evaluator->builder, opcode, first, second, ""));
}

static LLVMValueRef ask(const struct evaluator *evaluator, const struct node *query)
{
    static const struct witness anyone;
    int dimension = builtin_dimension(query->value);
    if (dimension < 0)
        return NULL;
    bool is_per_item = builtin_is_id(query->builtin) || query->builtin == BUILTIN_GROUP_ID ||
                       builtin_is_sub_group_query(query->builtin) ||
                       (query->builtin == BUILTIN_LOCAL_SIZE &&
                        launch_has_smaller_group(evaluator->launch, dimension));
    if (is_per_item && !evaluator->witness)
        return NULL;
    uint64_t answer = launch_answer(evaluator->launch, query->builtin, dimension,
                                    is_per_item ? evaluator->witness : &anyone, evaluator->item);
    return answer == UNKNOWN ? NULL : LLVMConstInt(LLVMTypeOf(query->value), answer, false);
}

void evaluate_node(struct evaluator *evaluator, const struct node *node)
{
    evaluator->values[node->index] =
        builtin_is_query(node->builtin) ? ask(evaluator, node) : compute(evaluator, node->value);
}

const struct block *evaluate_branch(const struct evaluator *evaluator, const struct block *block)
{
    if (!block_condition(block))
        return block->successors.items[0];
    LLVMValueRef branch = block_branch(block)->value;
    LLVMValueRef tested = evaluator_value(evaluator, block_condition(block));
    unsigned choice = LLVMGetNumSuccessors(branch) - 1;
    while (choice && branch_label(branch, choice) != tested)
        choice--;
    LIST_EACH (const struct block *, next, block->successors)
        if (tested && next->label == LLVMGetSuccessor(branch, choice))
            return next;
    return NULL;
}

/* A phi is known if all its inputs are one constant. That of a loop never is, since only the
 * first trip has been evaluated. */
static LLVMValueRef evaluate_phi(const struct evaluator *evaluator, const struct node *phi,
                                 const bool *dead)
{
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        const struct block *from = graph_incoming(evaluator->graph, phi, i);
        if (from && from->index >= phi->block->index)
            return NULL;
        if (!from || dead[from->index])
            continue;
        LLVMValueRef value = evaluator_value(evaluator, LLVMGetIncomingValue(phi->value, i));
        if (!value || (result && value != result))
            return NULL;
        result = value;
    }
    return result;
}

bool *find_dead_blocks(const struct graph *graph, const struct launch *launch)
{
    bool *dead = allocate(graph->blocks.count, sizeof *dead);
    if (graph->irreducible)
        return dead;
    memset(dead + 1, true, graph->blocks.count - 1);
    struct evaluator evaluator = evaluator_new(graph, launch, NULL, 0);
    LIST_EACH (const struct block *, block, graph->blocks) {
        if (dead[block->index] || !block->label)
            continue;
        LIST_EACH (const struct node *, node, block->nodes) {
            if (LLVMIsAPHINode(node->value))
                evaluator.values[node->index] = evaluate_phi(&evaluator, node, dead);
            else
                evaluate_node(&evaluator, node);
        }
        const struct block *way = evaluate_branch(&evaluator, block);
        LIST_EACH (const struct block *, next, block->successors)
            dead[next->index] &= way && way != next;
    }
    evaluator_free(&evaluator);
    return dead;
}
