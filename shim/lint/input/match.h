/* Matches launch records to a source's kernels and their parameters, and warns of what is left. */
#ifndef LINT_MATCH_H
#define LINT_MATCH_H

#include "input/records.h"

#include <llvm-c/Core.h>

/* Takes a function's records out of `records`, as a new array. Their "args" are lists. */
json_t *match_kernel(struct records *records, LLVMValueRef function);
/* Warns of the records that no function has taken. */
void match_finish(struct records *records);

#endif
