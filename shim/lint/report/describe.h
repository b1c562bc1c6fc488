/* Launches and work-items, for a reader. Every result is new. */
#ifndef LINT_DESCRIBE_H
#define LINT_DESCRIBE_H

#include "launch/launch.h"

/* Its known sizes, and by name the arguments that bear on the finding. */
json_t *describe_launch(const struct launch *launch, LLVMValueRef function);
char *describe_in_words(const json_t *launch);

/* A work-item's global id, as a list and in words. */
json_t *describe_id(const struct launch *launch, const struct witness *witness, int item);
char *describe_item(const struct launch *launch, const struct witness *witness, int item);

#endif
