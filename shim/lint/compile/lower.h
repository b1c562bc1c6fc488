/* Spells out OpenCL's built-ins on single integers (min, mad24 and the like) as instructions, so
 * that every later step can follow an index through them. */
#ifndef LINT_LOWER_H
#define LINT_LOWER_H

#include <llvm-c/Core.h>

void lower_builtins(LLVMModuleRef module);

#endif
