#include "ir/memory.h"

/* As SPIR numbers them. */
enum space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };

bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static LLVMValueRef first_pointer_argument(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (is_pointer(LLVMGetOperand(call, i)))
            return LLVMGetOperand(call, i);
    return NULL;
}

LLVMValueRef memory_read(const struct node *node)
{
    if (node->builtin == BUILTIN_LOAD)
        return first_pointer_argument(node->value);
    if (node->builtin == BUILTIN_COPY)
        return LLVMGetOperand(node->value, 1);
    if (LLVMIsALoadInst(node->value) ||
        (builtin_is_atomic(node->builtin) && node->builtin != BUILTIN_ATOMIC_STORE))
        return LLVMGetOperand(node->value, 0);
    return NULL;
}

LLVMValueRef memory_written(const struct node *node)
{
    switch (node->builtin) {
    case BUILTIN_NONE:
        return LLVMIsAStoreInst(node->value) ? LLVMGetOperand(node->value, 1) : NULL;
    case BUILTIN_PURE:
    case BUILTIN_LOAD:
    case BUILTIN_ATOMIC_LOAD:
        return NULL;
    default:
        return LLVMIsACallInst(node->value) ? first_pointer_argument(node->value)
                                            : LLVMGetOperand(node->value, 0);
    }
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

bool is_word(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_pointer(value) ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64);
}

bool is_word_cast(LLVMValueRef value)
{
    switch (opcode_of(value)) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return is_word(value) && is_word(LLVMGetOperand(value, 0));
    default:
        return false;
    }
}

LLVMValueRef memory_parent(LLVMValueRef address)
{
    LLVMOpcode opcode = opcode_of(address);
    bool derived =
        opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMAddrSpaceCast;
    return derived ? LLVMGetOperand(address, 0) : NULL;
}

LLVMValueRef memory_base(LLVMValueRef address)
{
    for (LLVMValueRef parent; (parent = memory_parent(address));)
        address = parent;
    return address;
}

static enum space space_of(LLVMValueRef address)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(address));
}

bool memory_is_shared(LLVMValueRef address)
{
    enum space space = space_of(memory_base(address));
    return space != SPACE_PRIVATE && space != SPACE_CONSTANT;
}

bool memory_is_local(LLVMValueRef address)
{
    return space_of(memory_base(address)) == SPACE_LOCAL;
}

bool memory_is_load(const struct node *node)
{
    return LLVMIsALoadInst(node->value) ||
           (builtin_is_atomic(node->builtin) && builtin_only_reads(node->value) &&
            memory_is_local(LLVMGetOperand(node->value, 0)));
}

bool memory_expects_change(const struct node *node)
{
    return builtin_is_atomic(node->builtin) ||
           (LLVMIsALoadInst(node->value) &&
            (LLVMGetVolatile(node->value) ||
             LLVMGetOrdering(node->value) != LLVMAtomicOrderingNotAtomic));
}

bool memory_may_be_private(LLVMValueRef address)
{
    return space_of(address) == SPACE_PRIVATE || space_of(address) == SPACE_GENERIC;
}

static bool is_object(LLVMValueRef base)
{
    return LLVMIsAArgument(base) || LLVMIsAGlobalVariable(base) || LLVMIsAAllocaInst(base);
}

/* Splits an index into the value returned, NULL for none, plus a constant. */
static LLVMValueRef split_index(LLVMValueRef index, unsigned long long *offset)
{
    for (*offset = 0; !LLVMIsAConstantInt(index); index = LLVMGetOperand(index, 0)) {
        LLVMOpcode opcode = opcode_of(index);
        if (opcode == LLVMSExt || opcode == LLVMZExt)
            continue;
        if ((opcode != LLVMAdd && opcode != LLVMSub) ||
            !LLVMIsAConstantInt(LLVMGetOperand(index, 1)))
            return index;
        unsigned long long term = LLVMConstIntGetSExtValue(LLVMGetOperand(index, 1));
        *offset += opcode == LLVMAdd ? term : -term;
    }
    *offset += LLVMConstIntGetSExtValue(index);
    return NULL;
}

/* True of p[1] and p, which is how LLVM writes p[0]. */
static bool is_fixed_step_from(LLVMValueRef element, LLVMValueRef start)
{
    if (opcode_of(element) != LLVMGetElementPtr || LLVMGetOperand(element, 0) != start)
        return false;
    LLVMValueRef last = LLVMGetOperand(element, LLVMGetNumOperands(element) - 1);
    return LLVMIsAConstantInt(last) && !LLVMIsNull(last);
}

/* True of p[i] and p[i - 1], and of two fields of a structure. */
static bool are_other_elements(LLVMValueRef a, LLVMValueRef b)
{
    if (opcode_of(a) != LLVMGetElementPtr || opcode_of(b) != LLVMGetElementPtr ||
        LLVMGetOperand(a, 0) != LLVMGetOperand(b, 0) ||
        LLVMGetGEPSourceElementType(a) != LLVMGetGEPSourceElementType(b))
        return false;
    for (int i = 1; i < LLVMGetNumOperands(a) && i < LLVMGetNumOperands(b); i++) {
        unsigned long long offset_a, offset_b;
        if (split_index(LLVMGetOperand(a, i), &offset_a) !=
            split_index(LLVMGetOperand(b, i), &offset_b))
            return false;
        if (offset_a != offset_b)
            return true;
    }
    return false;
}

bool memory_may_overlap(LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef base_a = memory_base(a), base_b = memory_base(b);
    if (base_a == base_b)
        return !are_other_elements(a, b) && !is_fixed_step_from(a, b) && !is_fixed_step_from(b, a);
    if (is_object(base_a) && is_object(base_b))
        return false;
    return space_of(base_a) == space_of(base_b) || space_of(base_a) == SPACE_GENERIC ||
           space_of(base_b) == SPACE_GENERIC;
}
