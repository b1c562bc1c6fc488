#include "ir/counter.h"

#include "ir/memory.h"

#include <llvm-c/Target.h>

/* How many operations deep a step is followed. */
enum { MAX_DEPTH = 8 };

static bool add_part(struct sum *sum, LLVMValueRef value, uint64_t scale)
{
    if (sum->count == MAX_PARTS || !is_word(value))
        return false;
    sum->parts[sum->count].value = value;
    sum->parts[sum->count++].scale = scale;
    return true;
}

bool sum_add_offset(struct sum *sum, LLVMValueRef element, const struct graph *graph)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(graph->function));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    for (int i = 1; i < LLVMGetNumOperands(element); i++) {
        LLVMValueRef index = LLVMGetOperand(element, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            sum->constant += LLVMOffsetOfElement(layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (!add_part(sum, index, LLVMABISizeOfType(layout, type)))
            return false;
    }
    return true;
}

/* Whether a value is the same on every trip. */
static bool is_fixed(const struct graph *graph, LLVMValueRef value, const struct block *loop,
                     int depth)
{
    const struct node *node = graph_node(graph, value);
    if (!node || !node->block || !block_is_in(node->block, loop))
        return true;
    if (!depth || LLVMIsAPHINode(value) || memory_read(node) ||
        (node->builtin != BUILTIN_NONE && !builtin_is_query(node->builtin)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_fixed(graph, LLVMGetOperand(value, i), loop, depth - 1))
            return false;
    return true;
}

static bool is_narrower(LLVMValueRef a, LLVMValueRef b)
{
    return !is_pointer(a) && (is_pointer(b) || LLVMGetIntTypeWidth(LLVMTypeOf(a)) <
                                                   LLVMGetIntTypeWidth(LLVMTypeOf(b)));
}

/* Follows the value for the next trip back to the phi, and sums up what is added on the way. */
static bool find_step(const struct graph *graph, const struct node *phi, LLVMValueRef value,
                      struct sum *step)
{
    for (int depth = 0; value != phi->value; depth++) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
        if (depth == MAX_DEPTH || !opcode || !is_word(value) || is_narrower(value, phi->value))
            return false;
        int next = 0;
        if (opcode == LLVMAdd || opcode == LLVMSub) {
            next = opcode == LLVMAdd &&
                   is_fixed(graph, LLVMGetOperand(value, 0), phi->block, MAX_DEPTH);
            if (!add_part(step, LLVMGetOperand(value, !next), opcode == LLVMAdd ? 1 : UINT64_MAX))
                return false;
        } else if (opcode == LLVMGetElementPtr ? !sum_add_offset(step, value, graph)
                                               : !is_word_cast(value)) {
            return false;
        }
        value = LLVMGetOperand(value, next);
    }
    for (unsigned i = 0; i < step->count; i++)
        if (!is_fixed(graph, step->parts[i].value, phi->block, MAX_DEPTH))
            return false;
    return true;
}

bool counter_find(const struct graph *graph, const struct node *phi, struct counter *counter)
{
    if (phi->block->loop != phi->block || phi->selectors.count)
        return false;
    LLVMValueRef start = NULL, next = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        const struct block *from = graph_incoming(graph, phi, i);
        /* With no selector, all the ways in bring one value, and so do all the ways round. */
        if (from)
            *(block_is_in(from, phi->block) ? &next : &start) = LLVMGetIncomingValue(phi->value, i);
    }
    *counter = (struct counter){.start = start};
    return start && next && find_step(graph, phi, next, &counter->step);
}
