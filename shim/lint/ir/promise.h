/* What a source says that its host promises, by __builtin_assume(). */
#ifndef LINT_PROMISE_H
#define LINT_PROMISE_H

#include "ir/graph.h"

/* Whether every work-item that gets to `block` makes the promise, on the same trip of any loop. */
bool promise_holds_at(const struct node *promise, const struct block *block);

/* A promise about `p->count` must also cover the next load of it. So this maps all loads from one
 * address in a parameter that the function never writes to the first, and any other value to
 * itself. */
LLVMValueRef promise_subject(const struct graph *graph, LLVMValueRef value);

/* Sets the bit of a dimension in `sizes`, by node, for each value that is promised to be a multiple
 * of the local size there, wherever the function has a barrier. */
void promise_find_multiples(const struct graph *graph, unsigned *sizes);

#endif
