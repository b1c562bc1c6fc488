/* Which memory an instruction touches, and what can be said of an address. */
#ifndef LINT_MEMORY_H
#define LINT_MEMORY_H

#include "graph.h"

/* The address read or written, or NULL. A call that writes through several gives the first. */
LLVMValueRef memory_read(const struct node *node);
LLVMValueRef memory_written(const struct node *node);

bool is_pointer(LLVMValueRef value);
/* The pointer that `address` is an offset or a cast of, or NULL. */
LLVMValueRef memory_parent(LLVMValueRef address);
/* Whether another work-item can write there. */
bool memory_is_shared(LLVMValueRef address);
/* Whether it can lie in a work-item's own variables. */
bool memory_may_be_private(LLVMValueRef address);
/* Takes two kernel arguments for two buffers, though a host could pass one twice. */
bool memory_may_overlap(LLVMValueRef a, LLVMValueRef b);

#endif
