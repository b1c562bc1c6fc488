/* A function's values and conditions, for two work-items of one group, as terms for the solver.
 *
 * Integer arithmetic, addresses, branches and counters with a fixed step are exact. Any other value
 * is an unknown, of which it is known only that equal inputs give both work-items the same result.
 * So whatever a run can do, the formula allows too, as long as no counter overflows an int.
 */
#ifndef LINT_FORMULA_H
#define LINT_FORMULA_H

#include "analysis/divergence.h"
#include "solver/ndrange.h"

/* One term for each work-item. */
struct pair {
    Z3_ast of[2];
};

/* How many trips of a loop each work-item has behind it. */
struct trips {
    const struct block *header;
    struct pair count;
};

struct formula {
    Z3_context z3;
    const struct divergence *divergence;
    struct ndrange range;
    struct list assumptions; /* the solver looks for values that make all of these true */
    bool any_trips;          /* the two need not be on the same trip of a loop */
    struct list trips;
    size_t unknowns; /* how many values have no exact term */
    int terms_left;  /* past them, further values become unknowns */
    struct memo *memos;
};

/* Only for a graph that is not irreducible. */
struct formula *formula_new(Z3_context z3, const struct divergence *divergence, bool any_trips);
void formula_free(struct formula *formula);

void formula_assume(struct formula *formula, Z3_ast truth);
/* Assumes what the source promises to one of the two at a block. */
void formula_assume_promises(struct formula *formula, int item, const struct block *block);
/* Assumes that, and that the work-item has got there. */
void formula_assume_at(struct formula *formula, int item, const struct block *block);

struct pair formula_value(struct formula *formula, LLVMValueRef value);
/* The index of the successor that a block's branch takes. */
struct pair formula_choice(struct formula *formula, const struct block *block);
/* Whether a block's branch leads to its successor `way`. */
struct pair formula_takes(struct formula *formula, const struct block *block,
                          const struct block *way);
/* Whether those phis of `block` that the formula has used so far have their inputs from `from`. */
struct pair formula_enters(struct formula *formula, const struct block *from,
                           const struct block *block);

#endif
