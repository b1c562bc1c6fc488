/* The formula has one term for each value, and so can describe only one trip of each loop. That is
 * the last trip before the second access, so the ways that are described lead only forwards. */
#include "checks/interval.h"

#include <stdlib.h>

bool interval_goes_round(const struct interval *interval, const struct block *header)
{
    LIST_EACH (const struct block *, latch, header->predecessors)
        if (latch->index >= header->index && set_has(&interval->left, latch->index))
            return set_has(&interval->entered, header->index);
    return false;
}

/* Whether a block is in a loop that may go on after the first access, and ends before the second.
 * The terms of that loop describe the trip of the first access, and not the last. */
static bool is_on_unknown_trip(const struct interval *interval, const struct block *block)
{
    for (const struct block *loop = block->loop; loop; loop = loop->outer)
        if (block_is_in(interval->first->block, loop) &&
            !block_is_in(interval->second->block, loop) && interval_goes_round(interval, loop))
            return true;
    return false;
}

/* Whether a work-item goes from `block` to `next`, and from there on as `rest` says. A loop that
 * cannot go round without a barrier is on its first trip, so its phis have their first values. */
static Z3_ast goes_by(const struct interval *interval, struct formula *formula,
                      const struct block *block, const struct block *next, Z3_ast rest, int item)
{
    if (is_on_unknown_trip(interval, block))
        return rest;
    if (next->loop != next || !interval_goes_round(interval, next))
        rest = term_and(formula->z3, rest, formula_enters(formula, block, next).of[item]);
    return term_and(formula->z3, rest, formula_takes(formula, block, next).of[item]);
}

/* Whether a work-item gets from `start` to the second access. */
static Z3_ast gets_there(const struct interval *interval, struct formula *formula,
                         const struct block *start, int item)
{
    Z3_context z3 = formula->z3;
    size_t last = interval->second->block->index;
    Z3_ast *from = allocate(last + 1, sizeof(Z3_ast));
    from[last] = Z3_mk_true(z3);
    for (size_t i = last; i-- > start->index;) {
        const struct block *block = formula->divergence->graph->blocks.items[i];
        LIST_EACH (const struct block *, next, block->successors) {
            if (next->index <= i || next->index > last || !from[next->index] ||
                !set_has(&interval->left, i) || !set_has(&interval->entered, next->index))
                continue;
            Z3_ast way = goes_by(interval, formula, block, next, from[next->index], item);
            from[i] = from[i] ? term_or(z3, from[i], way) : way;
        }
    }
    Z3_ast result = start->index <= last ? from[start->index] : NULL;
    free(from);
    return result ? result : Z3_mk_false(z3);
}

void interval_assume_crossed(const struct interval *interval, struct formula *formula,
                             int second_item)
{
    const struct block *start = interval->first->block;
    /* The whole group makes the load, so the work-item that stores makes both accesses. */
    Z3_ast any = interval->first->index < interval->second->index
                     ? gets_there(interval, formula, start, 0)
                     : Z3_mk_false(formula->z3);
    for (const struct block *loop = start->loop; loop; loop = loop->outer)
        if (interval_goes_round(interval, loop))
            any = term_or(formula->z3, any, gets_there(interval, formula, loop, second_item));
    formula_assume(formula, any);
}
