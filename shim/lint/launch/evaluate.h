/* Computes a function's integers under a launch, by LLVM's constant folding. A result is one of
 * LLVM's integer constants, or NULL where it rests on something that is not known. */
#ifndef LINT_EVALUATE_H
#define LINT_EVALUATE_H

#include "ir/counter.h"
#include "launch/launch.h"

struct evaluator {
    const struct graph *graph;
    const struct launch *launch;
    const struct witness *witness; /* NULL to know only what holds for every work-item */
    int item;
    LLVMValueRef *values; /* by node; the user sets those of phis */
    LLVMBuilderRef builder;
    LLVMTypeRef word;
};

struct evaluator evaluator_new(const struct graph *graph, const struct launch *launch,
                               const struct witness *witness, int item);
void evaluator_free(struct evaluator *evaluator);

/* Sets a node's value from those that its operands have now. */
void evaluate_node(struct evaluator *evaluator, const struct node *node);
LLVMValueRef evaluator_value(const struct evaluator *evaluator, LLVMValueRef value);
/* The result has 64 bits. */
LLVMValueRef evaluate_sum(const struct evaluator *evaluator, const struct sum *sum);
/* The successor that a block's branch takes, or NULL if that is not known. */
const struct block *evaluate_branch(const struct evaluator *evaluator, const struct block *block);

/* A new table by block: whether the launch's sizes and arguments keep every work-item out of it. */
bool *find_dead_blocks(const struct graph *graph, const struct launch *launch);

#endif
