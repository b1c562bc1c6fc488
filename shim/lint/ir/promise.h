/* What a source says that its host promises, by __builtin_assume(). */
#ifndef LINT_PROMISE_H
#define LINT_PROMISE_H

#include "ir/graph.h"

#include <stdint.h>

/* Whether every work-item that gets to `block` makes the promise, on the same trip of any loop. */
bool promise_holds_at(const struct node *promise, const struct block *block);

/* A promise about `p->count` must also cover the next load of it. So this maps all loads from one
 * address in a parameter that the function never writes to the first, and any other value to
 * itself. */
LLVMValueRef promise_subject(const struct graph *graph, LLVMValueRef value);

/* What is promised about the local size, wherever the function has a barrier. The solver would be
 * slow to work this out, since it means dividing by an unknown. */
struct promised {
    uint64_t local[DIMENSIONS]; /* 0 if it is not promised */
    /* By node, a bit for each dimension whose local size divides it. The caller frees this. */
    unsigned *multiples;
};

struct promised promise_find_sizes(const struct graph *graph);

#endif
