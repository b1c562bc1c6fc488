/* Runs a slice for one work-item of a launch, without its data. */
#ifndef LINT_RUN_H
#define LINT_RUN_H

#include "analysis/slice.h"
#include "launch/evaluate.h"

struct run {
    const struct slice *slice;
    struct evaluator evaluator;
    const struct block *block;
    size_t steps_left;
    bool lost; /* data decides where it goes, or it has run out of steps */
    const struct node *broken_promise;

    /* If the caller sets this, data does not lose the run. It guesses the way instead, and prefers
     * one into these blocks. */
    const struct set *goal;
    size_t guesses;

    size_t next;             /* in the block's nodes */
    struct set unknown_phis; /* those behind a branch that was skipped without knowing its way */
};

struct run run_new(const struct graph *graph, const struct slice *slice,
                   const struct launch *launch, const struct witness *witness, int item,
                   size_t steps);
void run_free(struct run *run);

/* Passes the next node and returns it, or NULL at the end of the kernel or once the run is lost.
 * After a branch, `block` is the way that it took. */
const struct node *run_step(struct run *run);

#endif
