/* Where things are in the source. A location is clang's debug location, or NULL. */
#ifndef LINT_LOCATION_H
#define LINT_LOCATION_H

#include "ir/graph.h"

LLVMMetadataRef location_of(const struct node *node);
LLVMMetadataRef location_of_condition(const struct block *block);
/* `latch` is a block that jumps to the top of the loop. */
LLVMMetadataRef location_of_loop(const struct block *latch);

/* 0 if it is not known. */
unsigned location_line(LLVMMetadataRef location);
unsigned location_column(LLVMMetadataRef location);
const char *location_file(LLVMMetadataRef location, const char *otherwise);
/* The call of the helper that a location lies in, or NULL. */
LLVMMetadataRef location_call(LLVMMetadataRef location);

#endif
