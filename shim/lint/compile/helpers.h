/* Decides which helpers are inlined. All are, but for very large ones that hold no barrier and no
 * loop: a call of those is taken for one of a built-in function. */
#ifndef LINT_HELPERS_H
#define LINT_HELPERS_H

#include "base/util.h"

#include <llvm-c/Core.h>

/* Marks the functions that `entries` call. Returns false once the reason is on stderr. */
bool helpers_mark(const struct list *entries, const char *source);

unsigned attribute_kind(const char *name);
/* The function that an instruction calls, if that has a body; otherwise NULL. */
LLVMValueRef defined_callee(LLVMValueRef instruction);

#endif
