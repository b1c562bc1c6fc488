#include "checks/replay.h"

#include "analysis/run.h"

/* For each work-item; a million take about a tenth of a second. A run that guesses stays in a loop
 * whose bound it does not know, and so gets fewer. */
enum { MAX_STEPS = 1000000, MAX_GUESSING_STEPS = 20000 };
/* A work-item that has met no barrier in this many guesses is led out of its loops. */
enum { MAX_GUESSES = 64 };

struct replay {
    const struct graph *graph;
    const struct slice *slice;
    struct cause *cause;
    const struct set *goal;
    struct set no_goal;
    struct run runs[2];
    struct list choices[2]; /* the ways taken at the cause */
};

/* Returns the next barrier, or NULL at the end of the kernel or once the run is lost. */
static const struct node *advance(struct replay *replay, int item)
{
    struct run *run = &replay->runs[item];
    size_t guesses = run->guesses;
    run->goal = replay->goal;
    for (const struct node *node; (node = run_step(run));) {
        if (set_has(&replay->slice->targets, node->index))
            return node;
        if (node == replay->cause->node)
            list_push(&replay->choices[item], (void *)run->block);
        if (run->guesses - guesses > MAX_GUESSES)
            run->goal = &replay->no_goal;
    }
    return NULL;
}

static bool chose_differently(const struct list choices[2])
{
    for (size_t i = 0; i < choices[0].count && i < choices[1].count; i++)
        if (choices[0].items[i] != choices[1].items[i])
            return true;
    return false;
}

static bool show(struct replay *replay)
{
    struct cause *cause = replay->cause;
    const struct run *runs = replay->runs;
    const struct node **stops = cause->stops;
    do {
        stops[0] = advance(replay, 0);
        stops[1] = advance(replay, 1);
        if (runs[0].lost || runs[1].lost)
            return false;
        if (cause->argument && stops[0] == cause->node && stops[1] == cause->node) {
            LLVMValueRef first = evaluator_value(&runs[0].evaluator, cause->argument);
            LLVMValueRef second = evaluator_value(&runs[1].evaluator, cause->argument);
            if (first && second && first != second)
                return true;
        }
    } while (stops[0] && stops[0] == stops[1]);
    return stops[0] != stops[1] && chose_differently(replay->choices);
}

static void swap_items(struct cause *cause)
{
    struct cause before = *cause;
    for (int item = 0; item < 2; item++) {
        cause->stops[item] = before.stops[!item];
        for (int d = 0; d < DIMENSIONS; d++)
            cause->witness.local[item][d] = before.witness.local[!item][d];
    }
}

static bool try_witness(struct replay *replay, struct witness witness)
{
    struct cause *cause = replay->cause;
    struct run *runs = replay->runs;
    cause->witness = witness;
    for (int item = 0; item < 2; item++)
        runs[item] = run_new(replay->graph, replay->slice, cause->launch, &cause->witness, item,
                             replay->goal ? MAX_GUESSING_STEPS : MAX_STEPS);
    cause->shown = show(replay);
    cause->certain = cause->shown && !runs[0].guesses && !runs[1].guesses;
    if (!cause->stops[0])
        swap_items(cause);
    for (int item = 0; item < 2; item++) {
        if (runs[item].broken_promise)
            cause->broken_promise = runs[item].broken_promise;
        run_free(&runs[item]);
        list_free(&replay->choices[item]);
    }
    return cause->shown;
}

void replay(const struct graph *graph, const struct slice *slice, struct cause *cause,
            const struct witness *hint, const struct set *goal)
{
    const struct launch *launch = cause->launch;
    if (graph->irreducible || !launch_has_local_size(launch))
        return;
    for (int d = 0; d < DIMENSIONS; d++) {
        if (launch->offset[d] == UNKNOWN)
            return;
        /* Only the first group is known to exist. */
        if (hint && hint->group[d] && launch->global[d] == UNKNOWN)
            hint = NULL;
    }
    struct replay state = {graph, slice, cause, goal, .no_goal = set_new(graph)};
    if (!try_witness(&state, launch_corners(launch, false)) &&
        !try_witness(&state, launch_corners(launch, true)) && hint)
        try_witness(&state, *hint);
    set_free(&state.no_goal);
}
