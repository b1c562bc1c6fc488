/* A set of nodes or blocks that is emptied in constant time, since every loop needs fresh ones. */
#ifndef LINT_SET_H
#define LINT_SET_H

#include "ir/graph.h"

struct set {
    size_t *stamps; /* by index */
    size_t now;
    struct list members;
};

struct set set_new(const struct graph *graph);
void set_free(struct set *set);
void set_clear(struct set *set);
bool set_has(const struct set *set, size_t index);
void set_add_block(struct set *set, struct block *block);
/* Does nothing with NULL, which is what graph_node() gives for a constant. */
void set_add_node(struct set *set, struct node *node);

/* Adds a block, and all that lead to it without going round a loop. */
void set_add_leading_to(struct set *set, struct block *block);

#endif
