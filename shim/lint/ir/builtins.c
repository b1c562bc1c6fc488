#include "ir/builtins.h"

#include "base/util.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct rule {
    const char *name; /* a pattern, as in the shell */
    enum builtin builtin;
};

/* The first match counts. */
static const struct rule functions[] = {
    {"get_global_id", BUILTIN_GLOBAL_ID},
    {"get_local_id", BUILTIN_LOCAL_ID},
    {"get_group_id", BUILTIN_GROUP_ID},
    {"get_global_offset", BUILTIN_GLOBAL_OFFSET},
    {"get_global_size", BUILTIN_GLOBAL_SIZE},
    {"get_local_size", BUILTIN_LOCAL_SIZE},
    {"get_enqueued_local_size", BUILTIN_ENQUEUED_LOCAL_SIZE},
    {"get_num_groups", BUILTIN_NUM_GROUPS},
    {"get_work_dim", BUILTIN_WORK_DIM},
    {"get_global_linear_id", BUILTIN_GLOBAL_LINEAR_ID},
    {"get_local_linear_id", BUILTIN_LOCAL_LINEAR_ID},
    {"get_sub_group_local_id", BUILTIN_SUB_GROUP_LOCAL_ID},
    {"get_sub_group_id", BUILTIN_SUB_GROUP_ID},
    {"get_sub_group_size", BUILTIN_SUB_GROUP_SIZE},
    {"get_max_sub_group_size", BUILTIN_MAX_SUB_GROUP_SIZE},
    {"get_num_sub_groups", BUILTIN_NUM_SUB_GROUPS},
    /* Part of a sub-group may call the shuffles, the ballots and the non-uniform functions. */
    {"sub_group_barrier", BUILTIN_SUB_GROUP},
    {"sub_group_all", BUILTIN_SUB_GROUP},
    {"sub_group_any", BUILTIN_SUB_GROUP},
    {"sub_group_broadcast", BUILTIN_SUB_GROUP},
    {"sub_group_reduce_*", BUILTIN_SUB_GROUP},
    {"sub_group_scan_*", BUILTIN_SUB_GROUP},
    {"intel_sub_group_*block_*", BUILTIN_SUB_GROUP},
    {"intel_sub_group_*_matrix_mad_*", BUILTIN_SUB_GROUP},
    {"*_sub_group_id", BUILTIN_PER_ITEM},
    {"*_local_id", BUILTIN_PER_ITEM},
    {"get_sub_group_*_mask", BUILTIN_PER_ITEM},
    {"*get_*sub_group*", BUILTIN_PURE},
    {"*sub_group_*", BUILTIN_PER_ITEM},
    {"*_lane*", BUILTIN_PER_ITEM},
    {"*_thread_id*", BUILTIN_PER_ITEM},
    {"*_workitem_id*", BUILTIN_PER_ITEM},
    {"__read_pipe*", BUILTIN_PER_ITEM},
    {"__write_pipe*", BUILTIN_PER_ITEM},
    {"barrier", BUILTIN_COLLECTIVE},
    {"work_group_scan_*", BUILTIN_SCAN},
    {"work_group_*", BUILTIN_COLLECTIVE},
    {"async_work_group_*", BUILTIN_ASYNC_COPY},
    {"wait_group_events", BUILTIN_COLLECTIVE},
    {"get_image_*", BUILTIN_PURE},
    {"read_image*", BUILTIN_PURE},
    {"prefetch", BUILTIN_PURE},
    {"vload*", BUILTIN_LOAD},
    {PROMISE_FUNCTION, BUILTIN_PROMISE},
    {"llvm.memcpy.*", BUILTIN_COPY},
    {"llvm.memmove.*", BUILTIN_COPY},
};

/* What follows "atomic_" or "atom_", and then "fetch_" if that is there. */
static const struct rule atomics[] = {
    {"load*", BUILTIN_ATOMIC_LOAD},
    {"store*", BUILTIN_ATOMIC_STORE},
    {"init", BUILTIN_ATOMIC_STORE},
    {"flag_clear*", BUILTIN_ATOMIC_STORE},
    {"xchg", BUILTIN_ATOMIC_SET},
    {"exchange*", BUILTIN_ATOMIC_SET},
    {"flag_test_and_set*", BUILTIN_ATOMIC_SET},
    {"and*", BUILTIN_ATOMIC_SET},
    {"or*", BUILTIN_ATOMIC_SET},
    {"min*", BUILTIN_ATOMIC_SET},
    {"max*", BUILTIN_ATOMIC_SET},
    {"add*", BUILTIN_ATOMIC_STEP},
    {"sub*", BUILTIN_ATOMIC_STEP},
    {"xor*", BUILTIN_ATOMIC_STEP},
    {"inc", BUILTIN_ATOMIC_STEP},
    {"dec", BUILTIN_ATOMIC_STEP},
    {"cmpxchg", BUILTIN_ATOMIC_CAS},
    {"compare_exchange_*", BUILTIN_ATOMIC_CAS_AT},
};

const char *builtin_name(LLVMValueRef value, int *length)
{
    *length = 0;
    if (!LLVMIsACallInst(value))
        return "";
    size_t size;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(value), &size);
    if (size < 2 || !starts_with(name, "_Z")) {
        *length = (int)size;
        return size ? name : "";
    }
    /* Built-ins are overloaded, and so mangled: _Z, the name's length, the name, the types. */
    char *rest;
    size_t claimed = strtoul(name + 2, &rest, 10);
    *length = (int)strnlen(rest, claimed);
    return rest;
}

static enum builtin look_up(const char *name, int length, const struct rule *rules, size_t count)
{
    char *whole = format("%.*s", length, name);
    const struct rule *rule = rules;
    while (rule < rules + count && fnmatch(rule->name, whole, 0) != 0)
        rule++;
    free(whole);
    return rule < rules + count ? rule->builtin : BUILTIN_OTHER;
}

static bool skip(const char **name, int *length, const char *prefix)
{
    if (!starts_with(*name, prefix))
        return false;
    *name += strlen(prefix);
    *length -= (int)strlen(prefix);
    return true;
}

/* "add" for atomic_add, atom_add and atomic_fetch_add, and so on; NULL if it is no atomic. */
static const char *atomic_operation(LLVMValueRef value, int *length)
{
    const char *name = builtin_name(value, length);
    if (!skip(&name, length, "atomic_") && !skip(&name, length, "atom_"))
        return NULL;
    skip(&name, length, "fetch_");
    return name;
}

static bool is_atomic(LLVMValueRef value, const char *operation)
{
    const char *name = atomic_operation(value, &(int){0});
    return name && starts_with(name, operation);
}

long long builtin_step(LLVMValueRef atomic)
{
    int sign = is_atomic(atomic, "inc") || is_atomic(atomic, "add")   ? 1
               : is_atomic(atomic, "dec") || is_atomic(atomic, "sub") ? -1
                                                                      : 0;
    if (!sign || LLVMGetNumArgOperands(atomic) == 1)
        return sign;
    LLVMValueRef amount = LLVMIsAConstantInt(LLVMGetOperand(atomic, 1));
    return amount ? sign * (long long)(int)LLVMConstIntGetSExtValue(amount) : 0;
}

bool builtin_only_reads(LLVMValueRef value)
{
    bool can_be_idle = is_atomic(value, "add") || is_atomic(value, "sub") ||
                       is_atomic(value, "or") || is_atomic(value, "xor");
    return is_atomic(value, "load") || (can_be_idle && LLVMIsNull(LLVMGetOperand(value, 1)));
}

bool builtin_clears(LLVMValueRef value)
{
    return (is_atomic(value, "xchg") || is_atomic(value, "exchange")) &&
           LLVMIsNull(LLVMGetOperand(value, 1));
}

int builtin_dimension(LLVMValueRef query)
{
    if (!LLVMGetNumArgOperands(query))
        return 0;
    LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(query, 0));
    unsigned long long dimension = constant ? LLVMConstIntGetZExtValue(constant) : DIMENSIONS;
    return dimension < DIMENSIONS ? (int)dimension : -1;
}

unsigned builtin_first_shared_argument(LLVMValueRef call)
{
    const char *name = builtin_name(call, &(int){0});
    if (starts_with(name, "async_work_group_") || starts_with(name, "wait_group_events"))
        return 0;
    return starts_with(name, "work_group_broadcast") ? 1 : LLVMGetNumArgOperands(call);
}

enum builtin builtin_of(LLVMValueRef value)
{
    /* Clang's own __sync and __atomic functions become instructions. */
    if (LLVMIsAAtomicCmpXchgInst(value))
        return BUILTIN_ATOMIC_CAS;
    if (LLVMIsAAtomicRMWInst(value))
        return LLVMGetAtomicRMWBinOp(value) == LLVMAtomicRMWBinOpXchg ? BUILTIN_ATOMIC_SET
                                                                      : BUILTIN_ATOMIC_STEP;
    if (!LLVMIsACallInst(value))
        return BUILTIN_NONE;

    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(value));
    if (callee && LLVMGetStringAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                                PER_ITEM_ATTRIBUTE, strlen(PER_ITEM_ATTRIBUTE)))
        return BUILTIN_PER_ITEM;
    if (callee && !LLVMIsDeclaration(callee))
        return BUILTIN_OTHER;

    int length;
    const char *name = atomic_operation(value, &length);
    if (name)
        return look_up(name, length, atomics, COUNT(atomics));
    name = builtin_name(value, &length);
    return look_up(name, length, functions, COUNT(functions));
}
