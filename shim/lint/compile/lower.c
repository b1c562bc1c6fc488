#include "compile/lower.h"

#include "ir/builtins.h"
#include "ir/memory.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct call {
    LLVMBuilderRef builder;
    LLVMValueRef arguments[3];
    bool is_signed;
};

static LLVMValueRef pick(const struct call *call, LLVMValueRef a, LLVMValueRef b, bool lesser)
{
    LLVMValueRef less =
        LLVMBuildICmp(call->builder, call->is_signed ? LLVMIntSLT : LLVMIntULT, a, b, "");
    return LLVMBuildSelect(call->builder, less, lesser ? a : b, lesser ? b : a, "");
}

/* NULL for any other function. */
static LLVMValueRef spell(const struct call *call, const char *name, unsigned count,
                          LLVMTypeRef type)
{
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef a = call->arguments[0], b = call->arguments[1], c = call->arguments[2];
    if (count == 1 && !strcmp(name, "abs"))
        return call->is_signed ? pick(call, a, LLVMBuildNeg(builder, a, ""), false) : a;
    if (count == 1 && starts_with(name, "convert_") && !strstr(name, "_sat"))
        return LLVMBuildIntCast2(builder, a, type, call->is_signed, "");
    if (count == 2 && (!strcmp(name, "min") || !strcmp(name, "max")))
        return pick(call, a, b, !strcmp(name, "min"));
    if (count == 2 && !strcmp(name, "mul24"))
        return LLVMBuildMul(builder, a, b, "");
    if (count == 3 && !strcmp(name, "mad24"))
        return LLVMBuildAdd(builder, LLVMBuildMul(builder, a, b, ""), c, "");
    if (count == 3 && !strcmp(name, "clamp"))
        return pick(call, pick(call, a, b, false), c, true);
    if (count == 3 && !strcmp(name, "select"))
        return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, c, ""), a, b, "");
    return NULL;
}

static bool is_integer(LLVMValueRef value)
{
    return is_word(value) && !is_pointer(value);
}

static void lower_call(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    struct call call = {.builder = builder};
    unsigned count = LLVMGetNumArgOperands(instruction);
    if (!is_integer(instruction) || count > COUNT(call.arguments))
        return;
    for (unsigned i = 0; i < count; i++) {
        call.arguments[i] = LLVMGetOperand(instruction, i);
        if (!is_integer(call.arguments[i]))
            return;
    }
    /* The mangled name goes on with a letter for the first argument's type. */
    int length;
    const char *mangled = builtin_name(instruction, &length);
    if (!mangled[length])
        return;
    call.is_signed = strchr("acsil", mangled[length]);
    char name[32];
    snprintf(name, sizeof name, "%.*s", length, mangled);

    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    LLVMValueRef result = spell(&call, name, count, LLVMTypeOf(instruction));
    if (result) {
        LLVMReplaceAllUsesWith(instruction, result);
        LLVMInstructionEraseFromParent(instruction);
    }
}

void lower_builtins(LLVMModuleRef module)
{
    /* LLVM would simplify code by what is promised, and so hide a launch that breaks a promise. */
    LLVMValueRef assume = LLVMGetNamedFunction(module, "llvm.assume");
    if (assume)
        LLVMSetValueName2(assume, PROMISE_FUNCTION, strlen(PROMISE_FUNCTION));

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        for (LLVMUseRef use = LLVMGetFirstUse(f), next; use && LLVMIsDeclaration(f); use = next) {
            next = LLVMGetNextUse(use);
            if (LLVMIsACallInst(LLVMGetUser(use)))
                lower_call(builder, LLVMGetUser(use));
        }
    }
    LLVMDisposeBuilder(builder);
}
