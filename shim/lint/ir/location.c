#include "ir/location.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

unsigned location_line(LLVMMetadataRef location)
{
    return location ? LLVMDILocationGetLine(location) : 0;
}

unsigned location_column(LLVMMetadataRef location)
{
    return location_line(location) ? LLVMDILocationGetColumn(location) : 0;
}

const char *location_file(LLVMMetadataRef location, const char *otherwise)
{
    LLVMMetadataRef file =
        location_line(location) ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    return file ? LLVMDIFileGetFilename(file, &(unsigned){0}) : otherwise;
}

LLVMMetadataRef location_call(LLVMMetadataRef location)
{
    return location ? LLVMDILocationGetInlinedAt(location) : NULL;
}

LLVMMetadataRef location_of(const struct node *node)
{
    return LLVMInstructionGetDebugLoc(node->value);
}

/* Clang puts a loop's branch at its keyword, so the comparison is the better place, unless that was
 * computed earlier and only used here. */
LLVMMetadataRef location_of_condition(const struct block *block)
{
    LLVMValueRef branch = block_branch(block)->value, condition = block_condition(block);
    LLVMMetadataRef own = LLVMInstructionGetDebugLoc(branch);
    if (!own || LLVMGetPreviousInstruction(branch) != condition)
        return own;
    LLVMMetadataRef exact = LLVMInstructionGetDebugLoc(condition);
    bool is_here = location_line(exact) && location_line(exact) >= location_line(own) &&
                   LLVMDILocationGetInlinedAt(exact) == LLVMDILocationGetInlinedAt(own);
    return is_here ? exact : own;
}

/* The branch that the source has, rather than the one that flatten() put on its way back. */
static LLVMValueRef back_edge_of(const struct block *latch)
{
    LLVMValueRef own = block_branch(latch)->value;
    if (latch->nodes.count > 1 || latch->predecessors.count > 1)
        return own;
    LLVMValueRef before = block_branch(latch->predecessors.items[0])->value;
    return LLVMInstructionGetDebugLoc(before) == LLVMInstructionGetDebugLoc(own) ? before : own;
}

/* The loop's keyword, which clang records on the back edge; for a goto, the jump itself. */
LLVMMetadataRef location_of_loop(const struct block *latch)
{
    LLVMValueRef back_edge = back_edge_of(latch);
    static const char name[] = "llvm.loop";
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(back_edge));
    LLVMValueRef loop =
        LLVMGetMetadata(back_edge, LLVMGetMDKindIDInContext(context, name, strlen(name)));
    if (loop && LLVMGetNumOperands(loop) > 1) {
        LLVMMetadataRef start = LLVMValueAsMetadata(LLVMGetOperand(loop, 1));
        if (LLVMGetMetadataKind(start) == LLVMDILocationMetadataKind)
            return start;
    }
    return LLVMInstructionGetDebugLoc(back_edge);
}
