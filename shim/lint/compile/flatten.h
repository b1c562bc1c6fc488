/* Inlines helpers and turns variables into SSA values, so that each check sees a kernel as one
 * function, and each helper with the arguments that it really gets. */
#ifndef LINT_FLATTEN_H
#define LINT_FLATTEN_H

#include "base/util.h"

#include <llvm-c/Core.h>

/* Appends the functions to check to `entries`: the kernels or, in a file that has none, the
 * functions that nothing calls. Returns false once the reason is on stderr. */
bool flatten(LLVMModuleRef module, const char *source, struct list *entries);

#endif
