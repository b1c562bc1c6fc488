/* Unwinds the calling thread's stack with libgcc_s, where that is installed. It takes no lock of
 * ours, and about 1,500 instructions a frame.
 *
 * libunwind is faster, but it keeps a pipe open to test addresses with. If the program closes those
 * descriptors, it reads from and writes to whichever files get their numbers. */
#ifndef CLAUTOFLUSH_SITES_UNWINDER_H
#define CLAUTOFLUSH_SITES_UNWINDER_H

#include "os/base.h"

struct unwound {
    const void *address;                  /* a return address */
    const void *const *low, *const *high; /* the stack frame of the function that returns there */
};

/* This takes the dynamic linker's lock. Until it is called, there are no frames. */
void unwinder_load(void);

/* Visits the frames from the innermost outwards until `visit` returns true, and says if it did. */
bool unwinder_walk(bool (*visit)(const struct unwound *frame, void *data), void *data);

#endif
