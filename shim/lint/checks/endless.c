/* For each loop, the work-items at the corners of a launch are run up to it and through it. One
 * stays for ever if the variables that decide the exit come back to values that they have had, or
 * if no value of its counter fails the test. */
#include "checks/endless.h"

#include "analysis/run.h"
#include "checks/loop_test.h"
#include "ir/kernel.h"
#include "ir/memory.h"

#include <stdlib.h>

/* For one work-item and one loop, and for a whole function. The latter takes a few seconds. */
enum { MAX_STEPS = 10000, MAX_TOTAL_STEPS = 30000000 };

struct search {
    struct graph *graph;
    struct loop loop;
    struct slice slice;
    struct set goal; /* the blocks that lead into the loop and round it */
    size_t exits;
    bool rests_on_ids; /* if not, one work-item stands for all */
    struct loop_test test;
    size_t steps; /* taken so far */
};

/* What one work-item has done since it last entered the loop. */
struct visit {
    size_t trips;
    size_t guesses_before; /* on the way to the loop */
    struct list earlier;   /* the values of the loop's variables on an earlier trip */
    size_t earlier_trip;
};

/* Whether what a run does not know is at least the same on every trip. A loop that has nothing but
 * a load to end it is left to the check spin-wait. */
static bool unknowns_are_fixed(const struct loop *loop)
{
    LIST_EACH (const struct node *, node, loop->slice.members)
        if (builtin_is_unpredictable(node->builtin) || builtin_is_collective(node->builtin) ||
            memory_expects_change(node) || memory_written(node))
            return false;
    LIST_EACH (const struct node *, read, loop->reads) {
        LLVMValueRef base = memory_base(memory_read(read));
        if (LLVMIsAAllocaInst(base) || !loop->from_carried.members.count)
            return false;
        LIST_EACH (const struct node *, write, loop->writes)
            if (memory_may_overlap(memory_base(memory_written(write)), base))
                return false;
    }
    return true;
}

/* A variable's value on this trip, or NULL. A counter whose step is 0 stands for its own value,
 * which need not be known. */
static LLVMValueRef state_of(const struct search *search, const struct run *run,
                             const struct node *phi, bool has_stepped)
{
    struct counter counter;
    LLVMValueRef value = run->evaluator.values[phi->index];
    if (value || !counter_find(search->graph, phi, &counter))
        return value;
    LLVMValueRef step = evaluate_sum(&run->evaluator, &counter.step);
    return !has_stepped || (step && LLVMIsNull(step)) ? phi->value : NULL;
}

/* At the top of the loop. This is Brent's method: the variables are compared with those of the last
 * trip whose number was a power of two. */
static bool repeats(const struct search *search, const struct run *run, struct visit *visit)
{
    bool same = visit->trips > 0, saves = !(visit->trips & (visit->trips - 1));
    size_t count = 0;
    LIST_EACH (const struct node *, phi, search->loop.slice.members) {
        if (!loop_carries(&search->loop, phi))
            continue;
        if (count == visit->earlier.count)
            list_push(&visit->earlier, NULL);
        LLVMValueRef state = state_of(search, run, phi, visit->trips > 0);
        same = same && state && state == visit->earlier.items[count];
        if (saves)
            visit->earlier.items[count] = state;
        count++;
    }
    if (saves && !same)
        visit->earlier_trip = visit->trips;
    return same;
}

/* Judges a work-item that has come to the top of the loop. Returns whether that is the last word. A
 * guess within the loop proves something only if the very first trip changes nothing. */
static bool judge_trip(const struct search *search, const struct run *run, struct visit *visit,
                       enum endless *reason)
{
    bool has_guessed = run->guesses > visit->guesses_before;
    if (!search->exits) {
        *reason = ENDLESS_NO_EXIT;
        return true;
    }
    if (repeats(search, run, visit) &&
        (!has_guessed || (visit->trips == 1 && unknowns_are_fixed(&search->loop)))) {
        *reason = visit->trips - visit->earlier_trip == 1 ? ENDLESS_STILL : ENDLESS_CYCLE;
        return true;
    }
    return has_guessed;
}

static bool can_get_to_loop(const struct search *search, const struct block *block)
{
    const struct block *outermost = block_loop_left(search->loop.header, search->graph->exit);
    return set_has(&search->goal, block->index) || block_is_in(block, outermost);
}

/* Sets the reason and the certainty of `stay`. Returns whether the way to the loop was guessed. */
static bool follow(struct search *search, struct stay *stay)
{
    const struct loop *loop = &search->loop;
    struct run run =
        run_new(search->graph, &search->slice, stay->launch, &stay->witness, stay->item, MAX_STEPS);
    run.goal = &search->goal;
    struct visit visit = {0};
    bool done = false;
    stay->reason = ENDLESS_NOT;
    for (const struct node *node; !done && (node = run_step(&run));) {
        search->steps++;
        if (node != block_branch(node->block))
            continue;
        if (!loop_has(loop, run.block)) {
            done = !can_get_to_loop(search, run.block);
            continue;
        }
        if (node->block == search->test.block && visit.trips == 1 &&
            loop_test_judge(loop, &search->test, &run.evaluator, &stay->reason))
            done = stay->reason || search->test.is_settled;
        if (done || run.block != loop->header)
            continue;
        visit.trips = loop_has(loop, node->block) ? visit.trips + 1 : 0;
        if (!visit.trips)
            visit.guesses_before = run.guesses;
        done = judge_trip(search, &run, &visit, &stay->reason);
    }
    stay->certain = !run.guesses && stay->launch->record && stay->reason != ENDLESS_AWAY;
    list_free(&visit.earlier);
    run_free(&run);
    return visit.guesses_before > 0;
}

/* A guard that rests on data may be there to keep out the one work-item that would stay. So behind
 * such a guard, all that are tried must stay. */
static struct stay try_launch(struct search *search, const struct launch *launch)
{
    bool has_size = launch_has_local_size(launch);
    struct stay best = {0}, guarded = {0};
    bool all_stay = has_size;
    for (int corner = 0; corner < (has_size && search->rests_on_ids ? 4 : 1) && !best.certain;
         corner++) {
        struct stay stay = {.latch = search->loop.latch, .launch = launch, .item = corner % 2};
        if (has_size)
            stay.witness = launch_corners(launch, corner / 2);
        bool is_guarded = follow(search, &stay);
        all_stay &= stay.reason != ENDLESS_NOT;
        struct stay *kept = is_guarded ? &guarded : &best;
        if (stay.reason && (!kept->reason || stay.certain))
            *kept = stay;
    }
    return !best.reason && all_stay ? guarded : best;
}

static void study_loop(struct search *search)
{
    const struct loop *loop = &search->loop;
    const struct block *exit = NULL;
    search->exits = 0;
    LIST_EACH (const struct block *, block, loop->body.members) {
        if (loop_way_out(loop, block) >= 0) {
            exit = block;
            search->exits++;
        }
    }
    search->test = exit && search->exits == 1 ? loop_test_find(loop, exit) : (struct loop_test){0};
    search->rests_on_ids = false;
    LIST_EACH (const struct node *, node, search->slice.nodes.members)
        search->rests_on_ids |= builtin_is_id(node->builtin) || node->builtin == BUILTIN_GROUP_ID;
    set_clear(&search->goal);
    set_add_leading_to(&search->goal, loop->latch);
}

static void check_loop(struct search *search, const json_t *records, struct report *report)
{
    search->slice = slice_of_block(search->graph, search->loop.header);
    study_loop(search);
    struct list launches = {0};
    launches_collect(records, search->graph, &search->slice.nodes, &launches);
    LIST_EACH (const struct launch *, launch, launches) {
        struct stay stay = try_launch(search, launch);
        if (stay.reason)
            report_endless(report, &stay);
        if (stay.certain || search->steps > MAX_TOTAL_STEPS)
            break;
    }
    launches_free(&launches);
    slice_free(&search->slice);
}

void check_endless_loops(struct graph *graph, const json_t *records, struct report *report)
{
    if (graph->irreducible)
        return;
    struct search search = {.graph = graph, .loop = loop_new(graph), .goal = set_new(graph)};
    LIST_EACH (struct block *, block, graph->blocks)
        if (search.steps <= MAX_TOTAL_STEPS && loop_select(&search.loop, block))
            check_loop(&search, records, report);
    if (search.steps > MAX_TOTAL_STEPS)
        complain("%s: '%s' has so many loops and launches that not all were tried for endless-loop",
                 report->source, kernel_name(graph->function));
    set_free(&search.goal);
    loop_free(&search.loop);
}
