#include "checks/replay.h"

#include "launch/evaluate.h"

/* For each work-item; about a tenth of a second. */
enum { MAX_STEPS = 1000000 };

/* One work-item. */
struct run {
    const struct slice *slice;
    const struct cause *cause;
    struct evaluator evaluator;
    struct set guessed; /* the phis behind a branch that was taken without knowing */
    const struct block *block;
    size_t next; /* in the block's nodes */
    size_t steps;
    struct list choices; /* the ways taken at the cause */
    bool lost;           /* data decides where it goes, or it has run out of steps */
};

static const struct block *choose(struct run *run)
{
    const struct block *block = run->block;
    bool wanted =
        !block_condition(block) || set_has(&run->slice->nodes, block_branch(block)->index);
    const struct block *way = wanted ? evaluate_branch(&run->evaluator, block) : NULL;
    if (way)
        return way;
    if (set_has(&run->slice->deciders, block->index))
        return NULL;

    /* This branch decides no barrier, so take the successor nearest to the exit, which leaves
     * any loop. */
    LIST_EACH (struct node *, phi, block->selected_phis)
        set_add_node(&run->guessed, phi);
    LIST_EACH (const struct block *, next, block->successors)
        if (!way || next->rank > way->rank)
            way = next;
    return way;
}

/* A block's phis all take their values at once. */
static void enter(struct run *run, const struct block *block)
{
    struct list incoming = {0};
    LIST_EACH (const struct node *, phi, block->nodes) {
        if (!LLVMIsAPHINode(phi->value))
            break;
        unsigned i = 0;
        while (LLVMGetIncomingBlock(phi->value, i) != run->block->label)
            i++;
        bool wanted =
            set_has(&run->slice->nodes, phi->index) && !set_has(&run->guessed, phi->index);
        list_push(&incoming,
                  wanted ? evaluator_value(&run->evaluator, LLVMGetIncomingValue(phi->value, i))
                         : NULL);
    }
    LIST_EACH (LLVMValueRef, value, incoming)
        run->evaluator.values[((const struct node *)block->nodes.items[value_at])->index] = value;
    run->block = block;
    run->next = incoming.count;
    list_free(&incoming);
}

/* Returns the next barrier, or NULL at the end of the kernel or once the run is lost. */
static const struct node *advance(struct run *run)
{
    while (run->block->label && !run->lost) {
        const struct node *node = run->block->nodes.items[run->next++];
        if (builtin_is_collective(node->builtin))
            return node;
        if (node == block_branch(run->block)) {
            const struct block *way = ++run->steps < MAX_STEPS ? choose(run) : NULL;
            if (node == run->cause->node)
                list_push(&run->choices, (void *)way);
            if (way)
                enter(run, way);
            run->lost = !way;
        } else if (set_has(&run->slice->nodes, node->index)) {
            run->steps++;
            evaluate_node(&run->evaluator, node);
        }
    }
    return NULL;
}

static bool chose_differently(const struct run runs[2])
{
    for (size_t i = 0; i < runs[0].choices.count && i < runs[1].choices.count; i++)
        if (runs[0].choices.items[i] != runs[1].choices.items[i])
            return true;
    return false;
}

static bool show(struct run runs[2], struct cause *cause)
{
    const struct node **stops = cause->stops;
    do {
        stops[0] = advance(&runs[0]);
        stops[1] = advance(&runs[1]);
        if (runs[0].lost || runs[1].lost)
            return false;
        if (cause->argument && stops[0] == cause->node && stops[1] == cause->node) {
            LLVMValueRef first = evaluator_value(&runs[0].evaluator, cause->argument);
            LLVMValueRef second = evaluator_value(&runs[1].evaluator, cause->argument);
            if (first && second && first != second)
                return true;
        }
    } while (stops[0] && stops[0] == stops[1]);
    return stops[0] != stops[1] && chose_differently(runs);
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

static void try_witness(const struct graph *graph, const struct slice *slice, struct cause *cause,
                        struct witness witness)
{
    struct run runs[2];
    cause->witness = witness;
    for (int item = 0; item < 2; item++)
        runs[item] = (struct run){
            .slice = slice,
            .cause = cause,
            .evaluator = evaluator_new(graph, cause->launch, &cause->witness, item),
            .guessed = set_new(graph),
            .block = graph->blocks.items[0],
        };
    cause->certain = show(runs, cause);
    if (!cause->stops[0])
        swap_items(cause);
    for (int item = 0; item < 2; item++) {
        evaluator_free(&runs[item].evaluator);
        set_free(&runs[item].guessed);
        list_free(&runs[item].choices);
    }
}

/* The first and the last work-item of the first or the last group. */
static struct witness corners(const struct launch *launch, bool last)
{
    struct witness witness = {0};
    for (int d = 0; d < DIMENSIONS; d++) {
        if (last && launch->global[d] != UNKNOWN)
            witness.group[d] = launch_answer(launch, BUILTIN_NUM_GROUPS, d, &witness, 0) - 1;
        witness.local[1][d] = launch_answer(launch, BUILTIN_LOCAL_SIZE, d, &witness, 0) - 1;
    }
    return witness;
}

void replay(const struct graph *graph, const struct slice *slice, struct cause *cause,
            const struct witness *hint)
{
    const struct launch *launch = cause->launch;
    if (!launch->record || graph->irreducible)
        return;
    for (int d = 0; d < DIMENSIONS; d++) {
        if (launch->local[d] == UNKNOWN || launch->offset[d] == UNKNOWN)
            return;
        /* Only the first group is known to exist. */
        if (hint && hint->group[d] && launch->global[d] == UNKNOWN)
            hint = NULL;
    }
    try_witness(graph, slice, cause, corners(launch, false));
    if (!cause->certain)
        try_witness(graph, slice, cause, corners(launch, true));
    if (!cause->certain && hint)
        try_witness(graph, slice, cause, *hint);
}
