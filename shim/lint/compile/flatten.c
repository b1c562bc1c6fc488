#include "compile/flatten.h"

#include "compile/helpers.h"
#include "compile/invariants.h"
#include "compile/lower.h"
#include "compile/slots.h"
#include "ir/kernel.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Nothing here merges branches or moves code, which would blur the lines that we report. The last
 * two passes give each way into a phi a block of its own, so that a set of blocks can stand for
 * ways, and let a value leave its loop only through a phi. The first of them takes quadratic time
 * if there is a dominator tree to keep up to date. */
static const char pipeline[] = "globaldce,function(sroa),cgscc(inline),function(sroa,scalarizer,"
                               "sccp,early-cse,invalidate<all>,break-crit-edges,lcssa)";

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
        slots_share(f);
        bool is_entry = has_kernel ? is_kernel(f) : !LLVMGetFirstUse(f);
        if (is_entry)
            list_push(entries, f);
        /* LLVM deletes an internal function as soon as nothing calls it. */
        LLVMSetLinkage(f, is_entry ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
    lower_builtins(module);
    if (!helpers_mark(entries, source) || !run_pipeline(module, source))
        return false;
    LIST_EACH (LLVMValueRef, entry, *entries)
        invariants_bypass_phis(entry);
    return true;
}
