/* Which memory an instruction touches, and what can be said of an address. */
#ifndef LINT_MEMORY_H
#define LINT_MEMORY_H

#include "ir/graph.h"

/* The address read or written, or NULL. A call that writes through several gives the first. */
LLVMValueRef memory_read(const struct node *node);
LLVMValueRef memory_written(const struct node *node);

/* Whether it is a load, or an atomic that only reads the group's own memory. Either gives the whole
 * group one value from one address, unless it races with a store. */
bool memory_is_load(const struct node *node);

/* Whether the source says that others write what a node reads: it is volatile or atomic. */
bool memory_expects_change(const struct node *node);

/* Also of a constant expression, as an address within a global is. 0 for any other value. */
LLVMOpcode opcode_of(LLVMValueRef value);
bool is_pointer(LLVMValueRef value);
/* Whether it is a pointer or an integer of up to 64 bits. */
bool is_word(LLVMValueRef value);
/* Whether it is a cast from one such to another. */
bool is_word_cast(LLVMValueRef value);
/* The pointer that `address` is an offset or a cast of, or NULL. */
LLVMValueRef memory_parent(LLVMValueRef address);
/* The pointer that is left when all offsets and casts are taken off. */
LLVMValueRef memory_base(LLVMValueRef address);
bool memory_is_local(LLVMValueRef address);
/* Whether another work-item can write there. */
bool memory_is_shared(LLVMValueRef address);
/* Whether it can lie in a work-item's own variables. */
bool memory_may_be_private(LLVMValueRef address);
/* Takes two kernel arguments for two buffers, though a host could pass one twice. */
bool memory_may_overlap(LLVMValueRef a, LLVMValueRef b);

#endif
