/* The distinct stacks that have been seen. A call_site is one of these or a return address. They
 * are never changed or freed, so they can be read without the lock. */
#ifndef CLAUTOFLUSH_SITES_STACK_H
#define CLAUTOFLUSH_SITES_STACK_H

#include "sites/python.h"
#include "sites/site.h"

#define STACK_DEPTH 12

struct stack {
    const void *frames[STACK_DEPTH];   /* return addresses, innermost first, up to the first NULL */
    const struct python_frame *python; /* the frames that follow those, or NULL */
    struct python_entry entry;         /* it follows from the frames, and is not compared */
};

/* With the lock held: the lasting copy, or NULL. */
call_site stack_find(const struct stack *stack);

/* The same, but it makes one. Once memory or the room for stacks has run out, a new stack is
 * known only by its first return address. */
call_site stack_keep(const struct stack *stack);

/* NULL if the site is a return address. */
const struct stack *stack_of(call_site site);

#endif
