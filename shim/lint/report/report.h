/* The findings of one function, and all their wording. */
#ifndef LINT_REPORT_H
#define LINT_REPORT_H

#include "analysis/cause.h"
#include "analysis/stay.h"

/* A warning names no more barriers than this. */
enum { MAX_BARRIER_NOTES = 12 };

struct report {
    const char *source;
    LLVMValueRef function;
    struct nolint **nolint;
    size_t barriers, sub_group_calls, loops; /* how many the checks looked at */
    size_t silenced;                         /* by NOLINT, once it is finished */
    struct finding *findings;
};

void report_divergence(struct report *report, const struct cause *cause);
/* `latch` is a block that jumps to the top of the loop. */
void report_spin(struct report *report, const struct block *latch, const struct node *poll);
void report_endless(struct report *report, const struct stay *stay);

/* A new array of the findings in the order of the source, as docs/lint.md describes them. One that
 * lies in a helper has the further field that merge.h describes. */
json_t *report_finish(struct report *report);

#endif
