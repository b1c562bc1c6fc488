/* A tag names a kernel for longer than its handle does, since a driver gives a released kernel's
 * handle to the next. Kernels of the same name and saved source share a tag, and kernels_describe()
 * takes one in place of a handle. Tags are odd numbers, so none can be mistaken for a handle. */
#ifndef CLAUTOFLUSH_KERNELS_TAGS_H
#define CLAUTOFLUSH_KERNELS_TAGS_H

#include "model/command.h"

#define TAG_SLOTS 2048
#define TAG_PROBES 8 /* A kernel lies in its home slot or in one of the next few. */

struct tag_slot {
    _Atomic(cl_kernel) kernel;
    _Atomic uintptr_t tag;
};

extern HIDDEN struct tag_slot tag_slots[TAG_SLOTS + TAG_PROBES];

INLINE struct tag_slot *tag_home(cl_kernel kernel)
{
    return &tag_slots[(uint32_t)(uintptr_t)kernel * 0x9e3779b1U / (UINT32_MAX / TAG_SLOTS + 1)];
}

/* With the lock held: the kernel has just been created. */
void kernels_tag(cl_kernel kernel, uintptr_t tag);

/* This needs no lock. It gives the handle itself for a kernel that thousands of newer ones have
 * pushed out. */
uintptr_t kernels_tag_of(cl_kernel kernel);

#endif
