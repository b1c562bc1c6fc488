/* A function's control flow, with what LLVM's C API does not offer: dominators, loops and control
 * dependence. Code that cannot run, as behind a constant condition, is left out. */
#ifndef LINT_GRAPH_H
#define LINT_GRAPH_H

#include "base/util.h"
#include "ir/builtins.h"

#include <llvm-c/Core.h>
#include <uthash.h>

/* An instruction or a parameter. */
struct node {
    LLVMValueRef value;
    struct block *block; /* NULL for a parameter */
    enum builtin builtin;
    size_t index; /* in graph.nodes; the checks index their own tables by it */
    struct list
        selectors; /* of a phi, after selectors_find(): the blocks whose branches pick its value */
    UT_hash_handle hh;
};

struct block {
    LLVMBasicBlockRef label; /* NULL for the exit */
    size_t index;            /* in graph.blocks */
    struct list nodes;
    struct list successors, predecessors;
    struct block *join;        /* immediate post-dominator: where all paths from here meet again */
    struct list dependents;    /* the blocks that this one's branch decides whether to run */
    struct list controllers;   /* the blocks that have this one as a dependent */
    struct list ways;          /* for each controller, its successor that leads here */
    struct list selected_phis; /* the phis whose value this block's branch selects */
    struct block *dominator;   /* the immediate one */
    struct block *loop;        /* the header of the innermost loop around it, which may be itself */
    struct block *outer;       /* of a header: the header of the next loop out */

    size_t rank; /* in a post-order walk back from the exit */
    unsigned walk;
    UT_hash_handle hh;
};

struct graph {
    LLVMValueRef function;
    struct list blocks; /* in reverse post-order: only a loop's edges lead to an index no higher */
    struct list nodes;  /* parameters, then instructions in the order of their blocks */
    struct list promises; /* the nodes that are a BUILTIN_PROMISE */
    struct block *exit;   /* follows every return and endless loop; the last of `blocks` */
    bool irreducible;     /* a goto leads into a loop, so `loop` and `outer` mean little */
    bool has_selectors;   /* selectors_find() has run */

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

/* The value that a phi takes on the way from this predecessor. */
LLVMValueRef phi_input(const struct node *phi, const struct block *from);

/* Whether every way to `block` leads through `top`. */
bool block_dominates(const struct block *top, const struct block *block);
/* Whether a block lies in the loop with this header. NULL stands for the whole function. */
bool block_is_in(const struct block *block, const struct block *header);
/* The header of the outermost loop that holds `from` but not `to`, or NULL. */
struct block *block_loop_left(const struct block *from, const struct block *to);
/* The value that a block's branch or switch tests, or NULL. */
LLVMValueRef block_condition(const struct block *block);

/* Strips from a condition what only passes its truth on. Flips `*truth` at each negation. */
LLVMValueRef tested_value(LLVMValueRef value, bool *truth);
/* The constant for which a branch or switch takes a successor other than its first. */
LLVMValueRef branch_label(LLVMValueRef branch, unsigned successor);

static inline struct node *block_branch(const struct block *block)
{
    return block->nodes.items[block->nodes.count - 1];
}

#endif
