/* A loop's only way out, where that compares a counter with a bound that the loop does not change.
 * One trip is then enough to tell whether any trip can leave. */
#ifndef LINT_LOOP_TEST_H
#define LINT_LOOP_TEST_H

#include "analysis/stay.h"
#include "ir/loop.h"
#include "launch/evaluate.h"

struct loop_test {
    const struct block *block;  /* NULL if the loop has no such test */
    const struct node *counted; /* the counter, or its value for the next trip */
    LLVMValueRef bound;
    struct sum step;
    bool is_settled; /* no loop around it changes the step or the bound */
};

/* `exit` is the loop's only block with a way out. */
struct loop_test loop_test_find(const struct loop *loop, const struct block *exit);

/* For a work-item that has just passed the test. Returns false if its step or bound is not known.
 */
bool loop_test_judge(const struct loop *loop, const struct loop_test *test,
                     struct evaluator *evaluator, enum endless *reason);

#endif
