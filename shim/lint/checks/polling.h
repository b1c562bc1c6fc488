/* Which of a loop's accesses to memory leave things as they were. */
#ifndef LINT_POLLING_H
#define LINT_POLLING_H

#include "ir/loop.h"

/* Whether a node reads shared memory, and would read the same on the next trip if left alone. */
bool is_poll(struct loop *loop, const struct node *node);
/* Whether a node that writes memory changes what the loop's condition will read. */
bool changes_condition(struct loop *loop, const struct node *write);

#endif
