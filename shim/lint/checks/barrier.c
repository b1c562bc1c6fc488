/* Each launch is judged in three steps. A cheap analysis finds the branches that may differ between
 * work-items. The solver clears those that cannot under this launch. A replay of two work-items
 * makes the rest certain where it can. */
#include "checks/barrier.h"

#include "checks/race.h"
#include "checks/replay.h"

#include <stdlib.h>

/* A function that has this many causes gains nothing from a closer look at more of them. */
enum { MAX_SOLVED_CAUSES = 16 };

struct check {
    const struct graph *graph;
    struct slice slice;
    struct solver solver;
    struct set deciders;  /* those of the slice with a barrier that the launch in hand can get to */
    struct cause *causes; /* by node */
    size_t count;
};

static void try_replay(const struct check *check, struct cause *cause, const struct witness *hint)
{
    if (cause->launch->record && check->count < MAX_SOLVED_CAUSES)
        replay(check->graph, &check->slice, cause, hint, NULL);
}

/* Records a cause. It replaces that of an earlier launch only if it is certain. */
static void keep(struct check *check, const struct divergence *divergence, struct cause cause,
                 const struct witness *hint)
{
    struct cause *kept = &check->causes[cause.node->index];
    const struct node *subject = graph_node(check->graph, cause.argument);
    cause.origin = divergence->facts[(subject ? subject : cause.node)->index].origin;
    const struct list *races = &divergence->facts[cause.origin->index].races;
    if (races->count) {
        const struct race *race = races->items[races->count - 1];
        cause.store = race->store;
        cause.across_groups = race->across_groups;
    }
    if (!kept->certain && !cause.certain)
        try_replay(check, &cause, hint);
    check->count += !kept->node;
    if (!kept->node || cause.certain)
        *kept = cause;
}

/* Asks the solver, and keeps the cause if it stands and `decides_barrier`. */
static bool can_differ(struct check *check, const struct divergence *divergence, struct cause cause,
                       bool decides_barrier)
{
    struct witness witness;
    Z3_lbool answer = Z3_L_UNDEF;
    cause.launch = divergence->launch;
    if (check->count < MAX_SOLVED_CAUSES)
        answer =
            solver_can_differ(&check->solver, divergence, cause.node, cause.argument, &witness);
    /* The solver leaves out the work-items that break a promise, but they run all the same. */
    if (answer == Z3_L_FALSE && decides_barrier && divergence->promises.count) {
        try_replay(check, &cause, NULL);
        answer = cause.certain ? Z3_L_UNDEF : answer;
    }
    if (answer != Z3_L_FALSE && decides_barrier)
        keep(check, divergence, cause, answer == Z3_L_TRUE ? &witness : NULL);
    return answer != Z3_L_FALSE;
}

/* The solver's proof that a branch is uniform rests on the values that are uniform so far. So
 * `cleared` holds, by block, how many nodes differed at the time, and the question is asked again
 * once there are more. Returns whether another branch was found to diverge. */
static bool find_divergent_branches(struct check *check, struct divergence *divergence,
                                    size_t *cleared)
{
    bool changed = false;
    LIST_EACH (const struct block *, block, check->graph->blocks) {
        const struct node *branch = block->successors.count > 1 ? block_branch(block) : NULL;
        if (!branch || !divergence_differs(divergence, branch->value) ||
            divergence->facts[branch->index].diverges ||
            cleared[block->index] == divergence->differing)
            continue;
        if (!set_has(&check->slice.nodes, branch->index) ||
            can_differ(check, divergence, (struct cause){.node = branch},
                       set_has(&check->deciders, block->index))) {
            divergence_add_branch(divergence, branch);
            changed = true;
        } else {
            cleared[block->index] = divergence->differing;
        }
    }
    return changed;
}

/* The arguments of a call that not all work-items reach are not reported, since the
 * branch before the call already is. */
static void check_arguments(struct check *check, const struct divergence *divergence)
{
    LIST_EACH (const struct node *, call, check->slice.targets.members) {
        for (unsigned i = builtin_first_shared_argument(call->value);
             i < LLVMGetNumArgOperands(call->value) && !divergence->partial[call->block->index];
             i++) {
            struct cause cause = {call, LLVMGetOperand(call->value, i), .position = i + 1};
            if (divergence_differs(divergence, cause.argument) &&
                can_differ(check, divergence, cause, true))
                break;
        }
    }
}

static void judge(struct check *check, const struct launch *launch)
{
    struct divergence divergence = divergence_new(check->graph, launch);
    solver_accept_promises(&check->solver, &divergence);
    slice_find_deciders(&check->slice, divergence.dead, &check->deciders);
    size_t *cleared = allocate(check->graph->blocks.count, sizeof *cleared);
    while (find_divergent_branches(check, &divergence, cleared))
        continue;
    races_find(&divergence, &check->slice, &check->solver);
    while (find_divergent_branches(check, &divergence, cleared))
        continue;
    check_arguments(check, &divergence);
    free(cleared);
    divergence_free(&divergence);
}

static void report_causes(const struct check *check, struct report *report)
{
    for (size_t i = 0; i < check->graph->nodes.count; i++) {
        struct cause *cause = &check->causes[i];
        if (!cause->node)
            continue;
        if (!cause->argument)
            slice_find_decided(&check->slice, check->graph, cause->node->block, MAX_BARRIER_NOTES,
                               &cause->barriers);
        report_divergence(report, cause);
        list_free(&cause->barriers);
    }
}

void check_barriers(struct graph *graph, const json_t *records, struct report *report)
{
    struct check check = {.graph = graph,
                          .slice = slice_of_calls(graph, builtin_is_collective),
                          .deciders = set_new(graph)};
    report->barriers = check.slice.targets.members.count;
    if (check.slice.nodes.members.count) {
        check.causes = allocate(graph->nodes.count, sizeof *check.causes);
        struct list launches = {0};
        launches_collect(records, graph, &check.slice.nodes, &launches);
        LIST_EACH (const struct launch *, launch, launches)
            judge(&check, launch);
        report_causes(&check, report);
        launches_free(&launches);
        free(check.causes);
    }
    set_free(&check.deciders);
    solver_free(&check.solver);
    slice_free(&check.slice);
}
