/* A function's control flow, with what LLVM's C API does not offer: post-dominators and control
 * dependence. Code that cannot run, as behind a constant condition, is left out. */
#ifndef LINT_GRAPH_H
#define LINT_GRAPH_H

#include "builtins.h"
#include "util.h"

#include <llvm-c/Core.h>
#include <uthash.h>

/* An instruction or a parameter. */
struct node {
    LLVMValueRef value;
    struct block *block; /* NULL for a parameter */
    enum builtin builtin;
    size_t index; /* in graph.nodes; the checks index their own tables by it */
    UT_hash_handle hh;
};

struct block {
    LLVMBasicBlockRef label; /* NULL for the exit */
    size_t index;            /* in graph.blocks */
    struct list nodes;
    struct list successors, predecessors;
    struct block *join;      /* immediate post-dominator: where all paths from here meet again */
    struct list dependents;  /* the blocks that this one's branch decides whether to run */
    struct list controllers; /* the blocks that have this one as a dependent */

    size_t rank; /* in a post-order walk back from the exit */
    unsigned walk;
    UT_hash_handle hh;
};

struct graph {
    LLVMValueRef function;
    struct list blocks; /* in reverse post-order: only a loop's edges lead to an index no higher */
    struct list nodes;  /* parameters, then instructions in the order of their blocks */
    struct block *exit; /* follows every return and endless loop; the last of `blocks` */

    struct node *node_table;
    struct block *block_table;
    unsigned walks;
};

void graph_build(struct graph *graph, LLVMValueRef function);
void graph_free(struct graph *graph);

/* NULL for a constant, a global, or code that cannot run. */
struct node *graph_node(const struct graph *graph, LLVMValueRef value);
/* The block that a phi's `i`th value comes from, or NULL if it cannot run. */
struct block *graph_incoming(const struct graph *graph, const struct node *phi, unsigned i);

static inline struct node *block_branch(const struct block *block)
{
    return block->nodes.items[block->nodes.count - 1];
}

#endif
