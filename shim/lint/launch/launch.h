/* What is known of one launch of one kernel: its sizes and its integer arguments. */
#ifndef LINT_LAUNCH_H
#define LINT_LAUNCH_H

#include "ir/set.h"

#include <jansson.h>
#include <stdint.h>

#define UNKNOWN UINT64_MAX

/* No device has larger groups in one dimension. */
enum { MAX_LOCAL_SIZE = 1 << 16 };

struct launch {
    /* The record that this comes from, as docs/lint.md describes it; NULL if nothing is known. */
    const json_t *record;
    unsigned dimensions; /* 0 if that is not known */
    uint64_t global[DIMENSIONS], local[DIMENSIONS], offset[DIMENSIONS];
    /* 0 unless a check is trying one. Sub-groups are taken to be runs of linear local ids. */
    uint64_t sub_group_size;
    /* By parameter: a constant, or NULL if it is not known or is not in the slice. */
    struct list arguments;
};

/* Two work-items of one group. */
struct witness {
    uint64_t group[DIMENSIONS];
    uint64_t local[2][DIMENSIONS];
};

/* Appends new launches, one for each record that differs in more than arguments
 * outside `slice`. If there is none, it appends one of which nothing is known. */
void launches_collect(const json_t *records, const struct graph *graph, const struct set *slice,
                      struct list *launches);
void launches_free(struct list *launches);

/* Whether there are records, and all have groups of one work-item though the kernel allows more. */
bool launches_are_single(const json_t *records, LLVMValueRef function);
/* A new array of such records, without what fixes the size of their groups. */
json_t *launches_without_local_size(const json_t *records);

/* The integer that a constant, an argument or an element of an argument is known to be, or NULL. */
LLVMValueRef launch_constant(const struct launch *launch, const struct graph *graph,
                             LLVMValueRef value);

bool launch_has_local_size(const struct launch *launch);
/* Whether the last group is smaller than the rest, as OpenCL 2.0 allows. */
bool launch_has_smaller_group(const struct launch *launch, int dimension);
/* The first and the last work-item of the first or the last group. If the launch has a sub-group
 * size, they are those of the very first or the very last sub-group. The local size must be known.
 */
struct witness launch_corners(const struct launch *launch, bool last);
/* What a query answers one of the two work-items, or UNKNOWN. */
uint64_t launch_answer(const struct launch *launch, enum builtin query, int dimension,
                       const struct witness *witness, int item);

#endif
