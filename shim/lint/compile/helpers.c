#include "compile/helpers.h"

#include "ir/builtins.h"
#include "ir/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

/* Inlining can double the code at each level of calls. The larger number takes about 1 GB. */
enum { MAX_HELPER_SIZE = 3000, MAX_INLINED_SIZE = 2000000 };

/* Of a function with all that it calls, or of a block. */
struct measure {
    LLVMValueRef subject;
    size_t size;   /* once inlining is done; 0 while it is being measured */
    bool can_hang; /* it holds a barrier or a loop */
    bool per_item; /* it asks for an id, or uses an atomic */
    UT_hash_handle hh;
};

unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMValueRef defined_callee(LLVMValueRef instruction)
{
    LLVMValueRef callee =
        LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static struct measure *find(struct measure *table, LLVMValueRef subject)
{
    struct measure *measure;
    HASH_FIND_PTR(table, &subject, measure);
    return measure;
}

static struct measure *add(struct measure **table, LLVMValueRef subject)
{
    struct measure *measure = allocate(1, sizeof *measure);
    measure->subject = subject;
    HASH_ADD_PTR(*table, subject, measure);
    return measure;
}

static bool is_inlined(const struct measure *measure)
{
    return measure->can_hang || measure->size <= MAX_HELPER_SIZE;
}

static void mark(const struct measure *measure)
{
    LLVMValueRef function = measure->subject;
    LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    static const char *const old[] = {"optnone", "noinline", "alwaysinline"};
    for (size_t i = 0; i < COUNT(old); i++)
        LLVMRemoveEnumAttributeAtIndex(function, whole, attribute_kind(old[i]));
    unsigned kind = attribute_kind(is_inlined(measure) ? "alwaysinline" : "noinline");
    LLVMAddAttributeAtIndex(function, whole, LLVMCreateEnumAttribute(context, kind, 0));
    if (measure->per_item)
        LLVMAddTargetDependentFunctionAttr(function, PER_ITEM_ATTRIBUTE, "");
}

/* Every loop has a branch to a block that the function's text has passed already. */
static bool jumps_back(struct measure **table, LLVMBasicBlockRef block)
{
    add(table, LLVMBasicBlockAsValue(block));
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (find(*table, LLVMBasicBlockAsValue(LLVMGetSuccessor(branch, i))))
            return true;
    return false;
}

/* Returns NULL, having said why, for a function that cannot be flattened. */
static const struct measure *measure_function(struct measure **table, LLVMValueRef function,
                                              const char *source)
{
    const char *name = kernel_name(function);
    struct measure *measure = find(*table, function);
    if (measure && !measure->size)
        complain("%s: not checked: '%s' is recursive, which OpenCL forbids", source, name);
    if (measure)
        return measure->size ? measure : NULL;

    measure = add(table, function);
    size_t size = 0;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        measure->can_hang |= jumps_back(table, b);
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            enum builtin builtin = builtin_of(i);
            struct measure plain = {
                .size = 1,
                .can_hang = builtin_is_collective(builtin) || builtin == BUILTIN_SUB_GROUP,
                .per_item = builtin_is_id(builtin) || builtin_is_unpredictable(builtin)};
            const struct measure *part =
                defined_callee(i) ? measure_function(table, defined_callee(i), source) : &plain;
            if (!part)
                return NULL;
            size += is_inlined(part) ? part->size : 1;
            measure->can_hang |= part->can_hang;
            measure->per_item |= part->per_item;
        }
    }
    if (size > MAX_INLINED_SIZE) {
        complain("%s: not checked: '%s' has over %d instructions with its helpers inlined", source,
                 name, MAX_INLINED_SIZE);
        return NULL;
    }
    measure->size = size;
    mark(measure);
    return measure;
}

bool helpers_mark(const struct list *entries, const char *source)
{
    struct measure *table = NULL;
    bool ok = true;
    LIST_EACH (LLVMValueRef, entry, *entries)
        ok = ok && measure_function(&table, entry, source);
    HASH_FREE(table);
    return ok;
}
