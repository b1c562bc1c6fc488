#include "sites/stack.h"

#include <stdlib.h>

#include "os/table.h"

/* Recursion can make any number of stacks. This many take under 6 MB. */
#define MOST_STACKS 32768
#define KEY_SIZE offsetof(struct stack, entry)

struct kept {
    struct stack stack;
    UT_hash_handle hh;
};

/* They are in one block, so that no return address can be mistaken for one, not even in generated
 * code or in a module that has been unloaded. Only the pages in use take memory. */
static struct kept *_Atomic room;
static struct kept *table;

static struct kept *vacancy(void)
{
    KEEP_ERRNO;
    if (!room)
        room = malloc(MOST_STACKS * sizeof(struct kept));
    return room && HASH_COUNT(table) < MOST_STACKS ? &room[HASH_COUNT(table)] : NULL;
}

call_site stack_find(const struct stack *stack)
{
    struct kept *kept;
    HASH_FIND(hh, table, stack, KEY_SIZE, kept);
    return kept;
}

call_site stack_keep(const struct stack *stack)
{
    struct kept *kept = (struct kept *)stack_find(stack);
    if (!kept && (kept = vacancy())) {
        kept->stack = *stack;
        HASH_ADD(hh, table, stack, KEY_SIZE, kept);
    }
    return kept && HASH_ADDED(kept) ? kept : stack->frames[0];
}

const struct stack *stack_of(call_site site)
{
    uintptr_t start = (uintptr_t)room;
    return start && (uintptr_t)site - start < MOST_STACKS * sizeof(struct kept) ? site : NULL;
}
