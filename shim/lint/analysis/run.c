#include "analysis/run.h"

struct run run_new(const struct graph *graph, const struct slice *slice,
                   const struct launch *launch, const struct witness *witness, int item,
                   size_t steps)
{
    return (struct run){
        .slice = slice,
        .evaluator = evaluator_new(graph, launch, witness, item),
        .block = graph->blocks.items[0],
        .steps_left = steps,
        .unknown_phis = set_new(graph),
    };
}

void run_free(struct run *run)
{
    evaluator_free(&run->evaluator);
    set_free(&run->unknown_phis);
}

/* Of a block's successors in `goal`, or of all if that is NULL, the one nearest to the exit. It
 * leaves any loop. */
static const struct block *way_onwards(const struct block *block, const struct set *goal)
{
    const struct block *way = NULL;
    LIST_EACH (const struct block *, next, block->successors)
        if ((!goal || set_has(goal, next->index)) && (!way || next->rank > way->rank))
            way = next;
    return way || !goal ? way : way_onwards(block, NULL);
}

static const struct block *choose(struct run *run)
{
    const struct block *block = run->block;
    bool wanted =
        !block_condition(block) || set_has(&run->slice->nodes, block_branch(block)->index);
    const struct block *way = wanted ? evaluate_branch(&run->evaluator, block) : NULL;
    if (way)
        return way;
    if (set_has(&run->slice->deciders, block->index)) {
        run->guesses++;
        return run->goal ? way_onwards(block, run->goal) : NULL;
    }
    /* This branch decides no target, so any way will do. */
    LIST_EACH (struct node *, phi, block->selected_phis)
        set_add_node(&run->unknown_phis, phi);
    return way_onwards(block, NULL);
}

/* A block's phis all take their values at once. */
static void enter(struct run *run, const struct block *block)
{
    struct list incoming = {0};
    LIST_EACH (const struct node *, phi, block->nodes) {
        if (!LLVMIsAPHINode(phi->value))
            break;
        bool wanted =
            set_has(&run->slice->nodes, phi->index) && !set_has(&run->unknown_phis, phi->index);
        list_push(&incoming,
                  wanted ? evaluator_value(&run->evaluator, phi_input(phi, run->block)) : NULL);
    }
    LIST_EACH (LLVMValueRef, value, incoming)
        run->evaluator.values[((const struct node *)block->nodes.items[value_at])->index] = value;
    run->block = block;
    run->next = incoming.count;
    list_free(&incoming);
}

const struct node *run_step(struct run *run)
{
    run->lost |= !run->steps_left;
    if (!run->block->label || run->lost)
        return NULL;
    const struct node *node = run->block->nodes.items[run->next++];
    if (node == block_branch(run->block)) {
        run->steps_left--;
        const struct block *way = choose(run);
        run->lost = !way;
        if (!way)
            return NULL;
        enter(run, way);
    } else if (node->builtin == BUILTIN_PROMISE) {
        LLVMValueRef kept = evaluator_value(&run->evaluator, LLVMGetOperand(node->value, 0));
        if (kept && LLVMIsNull(kept))
            run->broken_promise = node;
    } else if (set_has(&run->slice->nodes, node->index)) {
        run->steps_left--;
        evaluate_node(&run->evaluator, node);
    }
    return node;
}
