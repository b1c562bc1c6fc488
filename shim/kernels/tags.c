#include "kernels/tags.h"

struct tag_slot tag_slots[TAG_SLOTS + TAG_PROBES];

/* The kernel's slot, or else the first empty one; NULL if there is neither. */
static struct tag_slot *find_slot(cl_kernel kernel)
{
    struct tag_slot *home = tag_home(kernel);
    for (struct tag_slot *slot = home; slot < home + TAG_PROBES; slot++)
        if (PEEK(slot->kernel) == kernel || !PEEK(slot->kernel))
            return slot;
    return NULL;
}

/* A program that leaks kernels fills the table. Its newest ones then take the last slot within
 * reach, which spares most of those that it made at its start and may still use. */
void kernels_tag(cl_kernel kernel, uintptr_t tag)
{
    struct tag_slot *slot = find_slot(kernel);
    if (!slot)
        slot = tag_home(kernel) + TAG_PROBES - 1;
    POKE(slot->kernel, kernel);
    POKE(slot->tag, tag);
}

uintptr_t kernels_tag_of(cl_kernel kernel)
{
    const struct tag_slot *slot = find_slot(kernel);
    return slot && PEEK(slot->kernel) == kernel ? PEEK(slot->tag) : (uintptr_t)kernel;
}
