#include "checks/loop_test.h"

#include "ir/memory.h"

static LLVMValueRef before_widening(LLVMValueRef value)
{
    while (opcode_of(value) == LLVMZExt || opcode_of(value) == LLVMSExt)
        value = LLVMGetOperand(value, 0);
    return value;
}

/* The only phi that decides the exit, or NULL. */
static const struct node *only_phi(const struct loop *loop)
{
    const struct node *phi = NULL;
    LIST_EACH (const struct node *, node, loop->slice.members) {
        if (!LLVMIsAPHINode(node->value))
            continue;
        if (phi)
            return NULL;
        phi = node;
    }
    return phi;
}

static bool rests_on_loop_variable(const struct graph *graph, const struct loop_test *test)
{
    struct set inputs = set_new(graph);
    set_add_node(&inputs, graph_node(graph, test->bound));
    for (unsigned i = 0; i < test->step.count; i++)
        set_add_node(&inputs, graph_node(graph, test->step.parts[i].value));
    bool found = false;
    LIST_EACH (const struct node *, node, inputs.members) {
        if (!node->block || !node->block->loop)
            continue;
        found |= LLVMIsAPHINode(node->value) != NULL;
        for (int i = 0; i < LLVMGetNumOperands(node->value) && !found; i++)
            set_add_node(&inputs, graph_node(graph, LLVMGetOperand(node->value, i)));
    }
    set_free(&inputs);
    return found;
}

struct loop_test loop_test_find(const struct loop *loop, const struct block *exit)
{
    LLVMValueRef comparison = LLVMIsAICmpInst(block_condition(exit));
    const struct node *phi = only_phi(loop);
    struct counter counter;
    if (!comparison || !phi || !loop_carries(loop, phi) || exit->loop != loop->header ||
        !counter_find(loop->graph, phi, &counter))
        return (struct loop_test){0};
    for (int side = 0; side < 2; side++) {
        LLVMValueRef counted = before_widening(LLVMGetOperand(comparison, side));
        LLVMValueRef bound = LLVMGetOperand(comparison, !side);
        if ((counted == phi->value || counted == phi_input(phi, loop->latch)) &&
            !loop_derives(loop, bound, INPUT_CARRIED)) {
            struct loop_test test = {exit, graph_node(loop->graph, counted), bound,
                                     .step = counter.step};
            test.is_settled = !rests_on_loop_variable(loop->graph, &test);
            return test;
        }
    }
    return (struct loop_test){0};
}

static void evaluate_again(struct evaluator *evaluator, LLVMValueRef value, LLVMValueRef counted)
{
    const struct node *node = graph_node(evaluator->graph, value);
    if (!node || value == counted || before_widening(value) != counted)
        return;
    evaluate_again(evaluator, LLVMGetOperand(value, 0), counted);
    evaluate_node(evaluator, node);
}

/* Whether the work-item would stay if the counter had this value, which it is then left with. */
static bool stays_at(const struct loop *loop, const struct loop_test *test,
                     struct evaluator *evaluator, uint64_t value)
{
    LLVMValueRef *counted = &evaluator->values[test->counted->index];
    LLVMValueRef comparison = block_condition(test->block);
    *counted =
        LLVMConstTruncOrBitCast(LLVMConstInt(evaluator->word, value, false), LLVMTypeOf(*counted));
    for (int side = 0; side < 2; side++)
        evaluate_again(evaluator, LLVMGetOperand(comparison, side), test->counted->value);
    evaluate_node(evaluator, graph_node(loop->graph, comparison));
    return loop_has(loop, evaluate_branch(evaluator, test->block));
}

/* Only the comparison still says that a counter has a sign. A narrower one wraps round lawfully. */
static bool can_overflow(const struct loop_test *test, unsigned width)
{
    LLVMValueRef comparison = block_condition(test->block);
    return width >= 32 && LLVMGetICmpPredicate(comparison) >= LLVMIntSGT &&
           opcode_of(LLVMGetOperand(comparison, 0)) != LLVMZExt;
}

/* As it wraps round, a counter takes every value that agrees with its start in the bits below the
 * step's lowest. If any of them fails the test, then the bound does, or the least or the greatest,
 * with or without a sign. */
bool loop_test_judge(const struct loop *loop, const struct loop_test *test,
                     struct evaluator *evaluator, enum endless *reason)
{
    LLVMValueRef now = evaluator->values[test->counted->index];
    LLVMValueRef step = evaluate_sum(evaluator, &test->step);
    LLVMValueRef bound = evaluator_value(evaluator, test->bound);
    if (!now || !step || !bound)
        return false;
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(now));
    uint64_t by = LLVMConstIntGetZExtValue(LLVMConstTruncOrBitCast(step, LLVMTypeOf(now)));
    if (!by) {
        *reason = ENDLESS_STILL;
        return true;
    }
    uint64_t unit = by & -by, sign = 1ULL << (width - 1), start = LLVMConstIntGetZExtValue(now);
    uint64_t low = start & (unit - 1), near_bound = (LLVMConstIntGetZExtValue(bound) & -unit) | low;
    uint64_t values[] = {near_bound, low, low - unit, sign + low, sign + low - unit};
    bool always = true;
    for (size_t i = 0; i < COUNT(values); i++)
        always = always && stays_at(loop, test, evaluator, values[i]);
    bool away = can_overflow(test, width) &&
                stays_at(loop, test, evaluator, by & sign ? sign + low : sign + low - unit);
    stays_at(loop, test, evaluator, start);
    *reason = always ? ENDLESS_TEST : away ? ENDLESS_AWAY : ENDLESS_NOT;
    return true;
}
