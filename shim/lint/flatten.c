#include "flatten.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

/* Nothing here merges branches or moves code, which would blur the lines that we report. The last
 * pass gives each way into a phi a block of its own, so that a set of blocks can stand for ways. It
 * takes quadratic time if there is a dominator tree to keep up to date. */
static const char pipeline[] = "globaldce,function(sroa),cgscc(inline),function(sroa,scalarizer,"
                               "sccp,early-cse,invalidate<all>,break-crit-edges)";

/* Inlining can double the code at each level of calls. This many instructions take about 1 GB. */
enum { MAX_INLINED_SIZE = 2000000 };

struct measure {
    LLVMValueRef function;
    size_t size; /* with its callees inlined; 0 while they are being measured */
    UT_hash_handle hh;
};

bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

static LLVMValueRef defined_callee(LLVMValueRef instruction)
{
    LLVMValueRef callee =
        LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

/* Returns 0, having said why, for a function that cannot be flattened. */
static size_t inlined_size(LLVMValueRef function, const char *source, struct measure **table)
{
    const char *name = LLVMGetValueName2(function, &(size_t){0});
    struct measure *measure;
    HASH_FIND_PTR(*table, &function, measure);
    if (measure) {
        if (!measure->size)
            complain("%s: not checked: '%s' is recursive, which OpenCL forbids", source, name);
        return measure->size;
    }
    measure = allocate(1, sizeof *measure);
    measure->function = function;
    HASH_ADD_PTR(*table, function, measure);

    size_t size = 0;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            LLVMValueRef callee = defined_callee(i);
            size_t part = callee ? inlined_size(callee, source, table) : 1;
            if (!part)
                return 0;
            size += part;
            if (size > MAX_INLINED_SIZE) {
                complain("%s: not checked: '%s' has over %d instructions with its helpers inlined",
                         source, name, MAX_INLINED_SIZE);
                return 0;
            }
        }
    }
    return measure->size = size;
}

static bool can_flatten(const struct list *entries, const char *source)
{
    struct measure *table = NULL;
    bool ok = true;
    LIST_EACH (LLVMValueRef, entry, *entries)
        ok = ok && inlined_size(entry, source, &table);

    struct measure *measure = table;
    HASH_CLEAR(hh, table);
    while (measure) {
        struct measure *next = measure->hh.next;
        free(measure);
        measure = next;
    }
    return ok;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void force_inlining(LLVMValueRef function)
{
    LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    LLVMRemoveEnumAttributeAtIndex(function, whole, attribute_kind("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, whole, attribute_kind("noinline"));
    LLVMAddAttributeAtIndex(function, whole,
                            LLVMCreateEnumAttribute(context, attribute_kind("alwaysinline"), 0));
}

/* Clang 22 makes each kernel a call of its body, which is no call that the user wrote. */
static bool is_body_of(LLVMValueRef callee, LLVMValueRef kernel)
{
    static const char prefix[] = "__clang_ocl_kern_imp_";
    const char *name = LLVMGetValueName2(callee, &(size_t){0});
    return starts_with(name, prefix) &&
           strcmp(name + strlen(prefix), LLVMGetValueName2(kernel, &(size_t){0})) == 0;
}

/* LLVM 19 takes two calls of get_local_id(0) for one value only if they are not `convergent`. */
static void simplify_calls(LLVMValueRef function)
{
    unsigned convergent = attribute_kind("convergent");
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, convergent);
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            if (!LLVMIsACallInst(i))
                continue;
            LLVMRemoveCallSiteEnumAttribute(i, LLVMAttributeFunctionIndex, convergent);
            if (defined_callee(i) && is_body_of(defined_callee(i), function))
                LLVMInstructionSetDebugLoc(i, NULL);
        }
    }
}

static bool run_pipeline(LLVMModuleRef module, const char *source)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        complain("%s: not checked: %s", source, message);
        LLVMDisposeErrorMessage(message);
    }
    return !error;
}

bool flatten(LLVMModuleRef module, const char *source, struct list *entries)
{
    bool has_kernel = false;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        has_kernel |= !LLVMIsDeclaration(f) && is_kernel(f);

    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        simplify_calls(f);
        if (LLVMIsDeclaration(f))
            continue;
        bool is_entry = has_kernel ? is_kernel(f) : !LLVMGetFirstUse(f);
        if (is_entry)
            list_push(entries, f);
        /* LLVM deletes an internal function as soon as nothing calls it. */
        LLVMSetLinkage(f, is_entry ? LLVMExternalLinkage : LLVMInternalLinkage);
        force_inlining(f);
    }
    return can_flatten(entries, source) && run_pipeline(module, source);
}
