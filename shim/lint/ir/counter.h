/* Addresses and loop counters, as sums of values times constants. */
#ifndef LINT_COUNTER_H
#define LINT_COUNTER_H

#include "ir/graph.h"

#include <stdint.h>

enum { MAX_PARTS = 8 };

/* Each value counts with its sign. */
struct sum {
    uint64_t constant;
    unsigned count;
    struct {
        LLVMValueRef value;
        uint64_t scale;
    } parts[MAX_PARTS];
};

/* Adds the bytes that a getelementptr moves its pointer by. Returns false if there is no room. */
bool sum_add_offset(struct sum *sum, LLVMValueRef element, const struct graph *graph);

/* A variable that goes up by the same step on every trip of a loop. */
struct counter {
    LLVMValueRef start;
    struct sum step;
};

/* Returns false if the phi is no counter. */
bool counter_find(const struct graph *graph, const struct node *phi, struct counter *counter);

#endif
