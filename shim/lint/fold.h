/* Computes a function's integers under a launch, by LLVM's constant folding. A result is one of
 * LLVM's integer constants, or NULL where it rests on something that is not known. */
#ifndef LINT_FOLD_H
#define LINT_FOLD_H

#include "launch.h"

struct folder {
    const struct graph *graph;
    const struct launch *launch;
    const struct witness *witness; /* NULL to know only what holds for every work-item */
    int item;
    LLVMValueRef *values; /* by node; the user sets those of phis */
    LLVMBuilderRef builder;
    LLVMTypeRef word;
};

struct folder folder_new(const struct graph *graph, const struct launch *launch,
                         const struct witness *witness, int item);
void folder_free(struct folder *folder);

/* Sets a node's value from those that its operands have now. */
void fold_node(struct folder *folder, const struct node *node);
LLVMValueRef fold_value(const struct folder *folder, LLVMValueRef value);
/* The successor that a block's branch takes, or NULL if that is not known. */
const struct block *fold_way(const struct folder *folder, const struct block *block);

/* A new table by block: whether the launch's sizes and arguments keep every work-item out of it. */
bool *fold_dead_blocks(const struct graph *graph, const struct launch *launch);

#endif
