#include "solver/solver.h"

#include <err.h>

/* A million steps take about a third of a second. Without sizes, more steps seldom give an answer.
 */
enum { MAX_STEPS = 2000000, MAX_STEPS_WITHOUT_SIZES = 100000, MAX_UNANSWERED = 6 };

static void fail(Z3_context z3, Z3_error_code error)
{
    errx(STATUS_TROUBLE, "the solver failed: %s", Z3_get_error_msg(z3, error));
}

struct formula *solver_begin(struct solver *solver, const struct divergence *divergence,
                             bool any_trips)
{
    if (divergence->graph->irreducible || solver->unanswered >= MAX_UNANSWERED)
        return NULL;
    if (!solver->z3) {
        Z3_config config = Z3_mk_config();
        solver->z3 = Z3_mk_context(config);
        Z3_del_config(config);
        Z3_set_error_handler(solver->z3, fail);
    }
    return formula_new(solver->z3, divergence, any_trips);
}

void solver_free(struct solver *solver)
{
    if (solver->z3)
        Z3_del_context(solver->z3);
}

Z3_lbool solver_answer(struct solver *solver, struct formula *formula, struct witness *witness)
{
    Z3_context z3 = solver->z3;
    Z3_solver search = Z3_mk_solver_for_logic(z3, Z3_mk_string_symbol(z3, "QF_BV"));
    Z3_solver_inc_ref(z3, search);
    Z3_params limits = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limits);
    const struct launch *launch = formula->divergence->launch;
    bool has_sizes = launch->record || launch->local[0] != UNKNOWN;
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "rlimit"),
                       has_sizes ? MAX_STEPS : MAX_STEPS_WITHOUT_SIZES);
    /* Z3 would take an interrupt for itself, and only give up on this question. */
    Z3_params_set_bool(z3, limits, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, search, limits);
    Z3_params_dec_ref(z3, limits);

    LIST_EACH (Z3_ast, truth, formula->assumptions)
        Z3_solver_assert(z3, search, truth);
    Z3_lbool answer = Z3_solver_check(z3, search);
    solver->unanswered += answer == Z3_L_UNDEF;
    if (answer == Z3_L_TRUE && witness) {
        Z3_model model = Z3_solver_get_model(z3, search);
        Z3_model_inc_ref(z3, model);
        *witness = ndrange_witness(&formula->range, model);
        Z3_model_dec_ref(z3, model);
    }
    Z3_solver_dec_ref(z3, search);
    formula_free(formula);
    return answer;
}

static Z3_lbool ask_differs(struct solver *solver, const struct divergence *divergence,
                            const struct node *node, LLVMValueRef argument, struct witness *witness)
{
    struct formula *formula = solver_begin(solver, divergence, false);
    if (!formula)
        return Z3_L_UNDEF;
    struct pair pair =
        argument ? formula_value(formula, argument) : formula_choice(formula, node->block);
    formula_assume(formula, term_differs(solver->z3, pair.of[0], pair.of[1]));
    /* Only a solution that is to be used need say how the two got there. */
    for (int item = 0; item < 2; item++)
        (witness ? formula_assume_at : formula_assume_promises)(formula, item, node->block);
    return solver_answer(solver, formula, witness);
}

Z3_lbool solver_can_differ(struct solver *solver, const struct divergence *divergence,
                           const struct node *node, LLVMValueRef argument, struct witness *witness)
{
    Z3_lbool answer = ask_differs(solver, divergence, node, argument, witness);
    /* The conditions on the way there can be far harder than the question itself. */
    if (answer == Z3_L_UNDEF &&
        ask_differs(solver, divergence, node, argument, NULL) == Z3_L_FALSE) {
        solver->unanswered--;
        return Z3_L_FALSE;
    }
    return answer;
}

void solver_accept_promises(struct solver *solver, struct divergence *divergence)
{
    LIST_EACH (struct node *, promise, divergence->graph->promises) {
        struct formula *formula = solver_begin(solver, divergence, false);
        if (!formula)
            return;
        list_push(&divergence->promises, promise);
        for (int item = 0; item < 2; item++)
            formula_assume_promises(formula, item, promise->block);
        if (solver_answer(solver, formula, NULL) == Z3_L_FALSE)
            divergence->promises.count--;
    }
}
