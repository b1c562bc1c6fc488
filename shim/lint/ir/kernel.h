/* What clang records about a kernel. */
#ifndef LINT_KERNEL_H
#define LINT_KERNEL_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

bool is_kernel(LLVMValueRef function);
/* "kernel" or "function". */
const char *kernel_kind(LLVMValueRef function);
const char *kernel_name(LLVMValueRef function);
/* From reqd_work_group_size; 0 if the kernel does not say. */
uint64_t kernel_required_size(LLVMValueRef function, unsigned dimension);
/* From intel_reqd_sub_group_size; 0 if the kernel does not say. */
uint64_t kernel_required_sub_group_size(LLVMValueRef function);
/* "" if it has none. */
const char *kernel_parameter_name(LLVMValueRef function, unsigned index);
bool kernel_parameter_is_unsigned(LLVMValueRef function, unsigned index);

#endif
