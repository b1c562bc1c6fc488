/* The findings of one function, and all their wording. */
#ifndef LINT_REPORT_H
#define LINT_REPORT_H

#include "util.h"

#include <llvm-c/Core.h>

struct report {
    const char *source;
    LLVMValueRef function;
    size_t barriers, loops; /* how many the checks looked at */
    struct finding *findings;
};

/* `origin` is what makes `branch` differ. `in_loop`: the branch decides whether it runs again. */
void report_barrier(struct report *report, LLVMValueRef barrier, LLVMValueRef branch,
                    LLVMValueRef origin, bool in_loop);
/* `back_edge` is a branch to the top of the loop. */
void report_spin(struct report *report, LLVMValueRef back_edge, LLVMValueRef poll);

/* Prints the findings to stdout in the order of the source, frees them and returns their number. */
size_t report_finish(struct report *report, bool verbose);

#endif
