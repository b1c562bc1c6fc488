/* What OpenCL's built-in functions mean to the checks. */
#ifndef LINT_BUILTINS_H
#define LINT_BUILTINS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

enum builtin {
    BUILTIN_NONE,    /* not a call, nor an atomic instruction */
    BUILTIN_OTHER,   /* follows from its arguments, and may write through those that are pointers */
    BUILTIN_PURE,    /* follows from its arguments, and writes nothing */
    BUILTIN_LOAD,    /* reads through its last argument */
    BUILTIN_COPY,    /* from its second argument to its first */
    BUILTIN_PROMISE, /* __builtin_assume(), by which the source states what its host promises */

    /* The queries of the launch. Those up to BUILTIN_WORK_DIM take no dimension. */
    BUILTIN_LOCAL_LINEAR_ID,
    BUILTIN_GLOBAL_LINEAR_ID,
    BUILTIN_SUB_GROUP_LOCAL_ID,
    BUILTIN_SUB_GROUP_ID,
    BUILTIN_SUB_GROUP_SIZE,
    BUILTIN_MAX_SUB_GROUP_SIZE,
    BUILTIN_NUM_SUB_GROUPS,
    BUILTIN_WORK_DIM,
    BUILTIN_LOCAL_ID,
    BUILTIN_GLOBAL_ID,
    BUILTIN_GROUP_ID,
    BUILTIN_GLOBAL_OFFSET,
    BUILTIN_LOCAL_SIZE,
    BUILTIN_ENQUEUED_LOCAL_SIZE,
    BUILTIN_GLOBAL_SIZE,
    BUILTIN_NUM_GROUPS,

    BUILTIN_PER_ITEM,  /* differs between work-items, whatever its arguments */
    BUILTIN_SUB_GROUP, /* likewise, and every work-item of a sub-group must reach it */

    /* Every work-item of the group must reach these. */
    BUILTIN_COLLECTIVE, /* waits for them all, and gives them one result, or none */
    BUILTIN_ASYNC_COPY, /* does not wait */
    BUILTIN_SCAN,       /* gives each its own */

    /* Atomics, on their first argument. They come last. */
    BUILTIN_ATOMIC_LOAD,
    BUILTIN_ATOMIC_STORE,
    BUILTIN_ATOMIC_SET,    /* doing it again changes nothing */
    BUILTIN_ATOMIC_STEP,   /* changes the value every time, unless by a second argument of 0 */
    BUILTIN_ATOMIC_CAS,    /* the second argument is the expected value */
    BUILTIN_ATOMIC_CAS_AT, /* the second argument points to it, and receives the value seen */
};

enum builtin builtin_of(LLVMValueRef value);

/* A function with this attribute is taken for a BUILTIN_PER_ITEM. */
#define PER_ITEM_ATTRIBUTE "clautoflush-per-item"

/* What lower_builtins() calls llvm.assume. */
#define PROMISE_FUNCTION "clautoflush.promise"

static inline bool builtin_is_query(enum builtin builtin)
{
    return builtin >= BUILTIN_LOCAL_LINEAR_ID && builtin <= BUILTIN_NUM_GROUPS;
}

static inline bool builtin_is_id(enum builtin builtin)
{
    return builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GLOBAL_ID ||
           builtin == BUILTIN_LOCAL_LINEAR_ID || builtin == BUILTIN_GLOBAL_LINEAR_ID ||
           builtin == BUILTIN_SUB_GROUP_LOCAL_ID || builtin == BUILTIN_SUB_GROUP_ID;
}

static inline bool builtin_is_sub_group_query(enum builtin builtin)
{
    return builtin >= BUILTIN_SUB_GROUP_LOCAL_ID && builtin <= BUILTIN_NUM_SUB_GROUPS;
}

static inline bool builtin_waits(enum builtin builtin)
{
    return builtin == BUILTIN_COLLECTIVE || builtin == BUILTIN_SCAN;
}

static inline bool builtin_is_collective(enum builtin builtin)
{
    return builtin_waits(builtin) || builtin == BUILTIN_ASYNC_COPY;
}

static inline bool builtin_is_atomic(enum builtin builtin)
{
    return builtin >= BUILTIN_ATOMIC_LOAD;
}

/* Whether each work-item may get its own result from the same arguments, by no rule that we know.
 */
static inline bool builtin_is_unpredictable(enum builtin builtin)
{
    return builtin == BUILTIN_PER_ITEM || builtin == BUILTIN_SUB_GROUP || builtin == BUILTIN_SCAN ||
           builtin_is_atomic(builtin);
}

enum { DIMENSIONS = 3 };

/* The dimension that a query asks about, 0 if it takes none, or -1 if that is no constant below
 * DIMENSIONS. */
int builtin_dimension(LLVMValueRef query);
/* From this argument of a collective call on, the whole group must give the same values. */
unsigned builtin_first_shared_argument(LLVMValueRef call);

/* What a BUILTIN_ATOMIC_STEP adds, or 0 if that is no constant. */
long long builtin_step(LLVMValueRef atomic);
/* Whether it is an atomic that leaves its word as it is, such as an addition of 0. */
bool builtin_only_reads(LLVMValueRef value);
/* Whether a value is the result of an atomic exchange with 0. */
bool builtin_clears(LLVMValueRef value);

/* The called function's name as the source spells it, or "". It is not terminated at `*length`. */
const char *builtin_name(LLVMValueRef value, int *length);

#endif
