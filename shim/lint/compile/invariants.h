/* Keeps a value that is the same on every trip of a loop from looking like a result of the loop.
 *
 * LLVM computes `w * n` only once if it stands in a loop's test and again after the loop, and then
 * passes it out through a phi. Such a phi would differ between work-items whenever their numbers
 * of trips do. */
#ifndef LINT_INVARIANTS_H
#define LINT_INVARIANTS_H

#include <llvm-c/Core.h>

/* Makes the users of each such phi use the value itself. */
void invariants_bypass_phis(LLVMValueRef function);

#endif
