/* What OpenCL's built-in functions mean to the checks. */
#ifndef LINT_BUILTINS_H
#define LINT_BUILTINS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

enum builtin {
    BUILTIN_NONE,  /* not a call, nor an atomic instruction */
    BUILTIN_OTHER, /* follows from its arguments, and may write through those that are pointers */
    BUILTIN_PURE,  /* follows from its arguments, and writes nothing */
    BUILTIN_LOAD,  /* reads through its last argument */
    BUILTIN_COPY,  /* from its second argument to its first */

    BUILTIN_LOCAL_ID,
    BUILTIN_GLOBAL_ID,
    BUILTIN_SIZE,     /* a multiple of the local size in one dimension */
    BUILTIN_PER_ITEM, /* differs between work-items, whatever its arguments */

    /* Every work-item of the group must reach these. */
    BUILTIN_COLLECTIVE, /* gives them all one result, or none */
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

static inline bool builtin_is_collective(enum builtin builtin)
{
    return builtin == BUILTIN_COLLECTIVE || builtin == BUILTIN_SCAN;
}

static inline bool builtin_is_atomic(enum builtin builtin)
{
    return builtin >= BUILTIN_ATOMIC_LOAD;
}

/* What a BUILTIN_ATOMIC_STEP adds, or 0 if that is no constant. */
long long builtin_step(LLVMValueRef atomic);
/* Whether a value is the result of an atomic exchange with 0. */
bool builtin_clears(LLVMValueRef value);

/* The called function's name as the source spells it, or "". It is not terminated at `*length`. */
const char *builtin_name(LLVMValueRef value, int *length);

#endif
