/* One loop of a function at a time: its blocks, and the code that decides whether it ends. */
#ifndef LINT_LOOP_H
#define LINT_LOOP_H

#include "ir/set.h"

struct loop {
    const struct graph *graph;
    struct block *header;
    struct block *latch; /* one that jumps back to the header */
    struct set body;
    struct set slice;          /* the nodes that decide whether it ends */
    struct list reads, writes; /* the slice's nodes that read memory; the body's that write it */
    struct list steps[2]; /* the atomics among the writes that add a constant: below 0, above 0 */
    struct set from_carried, from_memory; /* see loop_derives() */
    struct set scratch;
};

struct loop loop_new(const struct graph *graph);
void loop_free(struct loop *loop);
/* Moves to the loop that `header` starts, or returns false if it starts none. */
bool loop_select(struct loop *loop, struct block *header);

bool loop_has(const struct loop *loop, const struct block *block);
/* The index of a successor of `block` that lies outside the loop, or -1. */
int loop_way_out(const struct loop *loop, const struct block *block);
/* Adds the value's node to `set` if the loop computes it. */
void loop_add_value(const struct loop *loop, struct set *set, LLVMValueRef value);
/* Whether a node holds a variable's value from the trip before. */
bool loop_carries(const struct loop *loop, const struct node *node);

enum input { INPUT_CARRIED = 1, INPUT_MEMORY = 2 };

/* Whether the loop computes `value` from one of these kinds of input. */
bool loop_derives(const struct loop *loop, LLVMValueRef value, unsigned inputs);
/* Whether it computes `value` from what it reads at `address`. */
bool loop_derives_from(struct loop *loop, LLVMValueRef value, LLVMValueRef address);

#endif
