/* The device chooses how wide a sub-group is, and kernels are often written for one width. So this
 * check reports only what a replay shows at every usual width, or at the one that a kernel
 * requires.
 */
#include "checks/sub_group.h"

#include "checks/replay.h"
#include "ir/kernel.h"
#include "solver/solver.h"

#include <stdlib.h>

/* A finding must show at the first USUAL_WIDTHS of these, and at all of them to be certain. */
static const uint64_t widths[] = {16, 32, 64, 128, 8, 4};
enum { USUAL_WIDTHS = 3 };

/* What is tried where a launch does not say. */
enum { TRIAL_LOCAL_SIZE = 64 };
/* Each replay starts from the top of the kernel, so only this many branches get one. */
enum { MAX_BRANCHES = 256 };

struct check {
    const struct graph *graph;
    struct slice slice;
    struct solver solver;
    struct set deciders; /* those of the slice with a call that the launch in hand can get to */
    struct set goal;     /* the blocks that lead to the branch in hand, or to its nearest call */
    struct report *report;
    bool *settled; /* by block: its branch has a certain finding */
};

static bool is_sub_group_call(enum builtin builtin)
{
    return builtin == BUILTIN_SUB_GROUP;
}

/* Only an exact condition is worth a question: a solution that rests on data cannot be replayed. */
static Z3_lbool find_pair(struct check *check, const struct divergence *divergence,
                          const struct block *block, struct witness *witness)
{
    struct formula *formula = solver_begin(&check->solver, divergence, false);
    if (!formula)
        return Z3_L_UNDEF;
    struct pair choice = formula_choice(formula, block);
    if (formula->unknowns) {
        formula_free(formula);
        return Z3_L_UNDEF;
    }
    formula_assume(formula, term_differs(formula->z3, choice.of[0], choice.of[1]));
    for (int item = 0; item < 2; item++)
        formula_assume_at(formula, item, block);
    return solver_answer(&check->solver, formula, witness);
}

/* Replaces the cause by that of the replay, if one shows it at the width of the trial launch. */
static bool shows(struct check *check, const struct divergence *divergence, struct cause *cause)
{
    struct witness hint;
    Z3_lbool answer = find_pair(check, divergence, cause->node->block, &hint);
    if (answer == Z3_L_FALSE)
        return false;
    struct cause tried = *cause;
    tried.shown = false;
    tried.sub_group_size = divergence->launch->sub_group_size;
    replay(check->graph, &check->slice, &tried, answer == Z3_L_TRUE ? &hint : NULL, &check->goal);
    if (tried.shown)
        *cause = tried;
    return tried.shown;
}

static bool shows_at_widths(struct check *check, const struct divergence *divergence,
                            struct launch *trial, struct cause *cause)
{
    trial->sub_group_size = kernel_required_sub_group_size(check->graph->function);
    if (trial->sub_group_size)
        return shows(check, divergence, cause);
    bool certain = true;
    size_t count = 0;
    for (; count < COUNT(widths); count++) {
        trial->sub_group_size = widths[count];
        if (!shows(check, divergence, cause))
            break;
        certain &= cause->certain;
    }
    cause->certain = certain && count == COUNT(widths);
    return count >= USUAL_WIDTHS;
}

static void try_branch(struct check *check, const struct divergence *divergence,
                       const struct launch *launch, struct launch *trial, struct block *block)
{
    const struct node *branch = block_branch(block);
    struct cause cause = {
        .node = branch, .origin = divergence->facts[branch->index].origin, .launch = trial};
    slice_find_decided(&check->slice, check->graph, block, MAX_BARRIER_NOTES, &cause.barriers);
    set_clear(&check->goal);
    set_add_leading_to(&check->goal, block);
    LIST_EACH (const struct node *, call, cause.barriers) {
        if (!divergence->dead[call->block->index]) {
            set_add_leading_to(&check->goal, call->block);
            break;
        }
    }
    bool has_size = launch_has_local_size(launch);
    if (shows_at_widths(check, divergence, trial, &cause) && (has_size || !cause.broken_promise)) {
        cause.launch = launch;
        cause.shown = has_size && launch->record;
        cause.certain &= cause.shown;
        check->settled[block->index] = cause.certain;
        report_divergence(check->report, &cause);
    }
    list_free(&cause.barriers);
}

/* This only finds the branches that are worth a replay, so none is put to the solver. */
static void let_all_branches_diverge(struct divergence *divergence)
{
    for (size_t before = 0; before != divergence->differing;) {
        before = divergence->differing;
        LIST_EACH (const struct block *, block, divergence->graph->blocks) {
            const struct node *branch = block->successors.count > 1 ? block_branch(block) : NULL;
            if (branch && divergence_differs(divergence, branch->value) &&
                !divergence->facts[branch->index].diverges)
                divergence_add_branch(divergence, branch);
        }
    }
}

static void judge(struct check *check, const struct launch *launch)
{
    struct launch trial = *launch;
    for (int d = 0; d < DIMENSIONS; d++)
        if (trial.local[d] == UNKNOWN)
            trial.local[d] = d ? 1 : TRIAL_LOCAL_SIZE;
    struct divergence divergence = divergence_new(check->graph, &trial);
    let_all_branches_diverge(&divergence);
    slice_find_deciders(&check->slice, divergence.dead, &check->deciders);
    size_t tried = 0;
    LIST_EACH (struct block *, block, check->graph->blocks)
        if (set_has(&check->deciders, block->index) && !check->settled[block->index] &&
            divergence.facts[block_branch(block)->index].diverges && tried++ < MAX_BRANCHES)
            try_branch(check, &divergence, launch, &trial, block);
    divergence_free(&divergence);
}

void check_sub_groups(struct graph *graph, const json_t *records, struct report *report)
{
    struct check check = {
        .graph = graph,
        .slice = slice_of_calls(graph, is_sub_group_call),
        .deciders = set_new(graph),
        .goal = set_new(graph),
        .report = report,
        .settled = allocate(graph->blocks.count, sizeof *check.settled),
    };
    report->sub_group_calls = check.slice.targets.members.count;
    struct list launches = {0};
    if (check.slice.nodes.members.count)
        launches_collect(records, graph, &check.slice.nodes, &launches);
    LIST_EACH (const struct launch *, launch, launches)
        judge(&check, launch);
    launches_free(&launches);
    free(check.settled);
    set_free(&check.goal);
    set_free(&check.deciders);
    solver_free(&check.solver);
    slice_free(&check.slice);
}
