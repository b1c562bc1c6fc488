/* Lets variables that are never live together share one stack slot.
 *
 * To turn a variable into SSA values, LLVM walks all the code after it. A kernel of many loops,
 * each with a counter of its own, would so take quadratic time. Sharing changes nothing in the
 * result. */
#ifndef LINT_SLOTS_H
#define LINT_SLOTS_H

#include <llvm-c/Core.h>

void slots_share(LLVMValueRef function);

#endif
