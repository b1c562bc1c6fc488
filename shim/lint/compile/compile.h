/* From a source file to unoptimised LLVM IR with line tables, by running clang. */
#ifndef LINT_COMPILE_H
#define LINT_COMPILE_H

#include "base/util.h"

#include <llvm-c/Core.h>

/* `given` are the command line's options. Returns NULL once the reason is on stderr. */
LLVMModuleRef compile(LLVMContextRef context, const char *source, const struct list *given);

#endif
