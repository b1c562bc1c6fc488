/* Questions to Z3 about one function. Its effort is limited by a count of steps and not by time, so
 * that a busy machine gives the same answers. */
#ifndef LINT_SOLVER_H
#define LINT_SOLVER_H

#include "solver/formula.h"

/* Ready when zeroed. */
struct solver {
    Z3_context z3;
    unsigned unanswered; /* the questions that it has given up on */
};

void solver_free(struct solver *solver);

/* Starts a question, or returns NULL if the function is beyond the solver. */
struct formula *solver_begin(struct solver *solver, const struct divergence *divergence,
                             bool any_trips);
/* Whether all the assumptions can hold, and if so for which work-items. Frees the formula. */
Z3_lbool solver_answer(struct solver *solver, struct formula *formula, struct witness *witness);

/* Whether two work-items that both get to a node can go different ways there, or have different
 * values of `argument` if that is not NULL. */
Z3_lbool solver_can_differ(struct solver *solver, const struct divergence *divergence,
                           const struct node *node, LLVMValueRef argument, struct witness *witness);

/* Fills in divergence.promises. One that cannot hold under the launch is left out, since anything
 * at all would follow from it. */
void solver_accept_promises(struct solver *solver, struct divergence *divergence);

#endif
