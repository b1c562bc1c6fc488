/* The ways from one access to memory to another that pass no barrier. */
#ifndef LINT_INTERVAL_H
#define LINT_INTERVAL_H

#include "solver/formula.h"

struct interval {
    const struct node *first, *second;
    /* The ways are made of the edges from `left` blocks to `entered` ones. */
    struct set left, entered;
};

/* Whether one of the ways starts another trip of this loop. */
bool interval_goes_round(const struct interval *interval, const struct block *header);

/* Assumes that the conditions along one of the ways hold. Work-item 0 makes the store, which is one
 * of the two accesses, and `second_item` makes the second access. */
void interval_assume_crossed(const struct interval *interval, struct formula *formula,
                             int second_item);

#endif
