/* Unwinds the calling thread's stack with libgcc_s, where that is installed. It takes no lock of
 * ours, and about 1,500 instructions a frame. */
#ifndef CLAUTOFLUSH_SITES_UNWINDER_H
#define CLAUTOFLUSH_SITES_UNWINDER_H

#include "os/base.h"

/* This takes the dynamic linker's lock. Until it is called, there are no frames.
 *
 * Without `if_absent` it uses only a copy that is loaded already, as one is in a C++ program. A
 * driver that comes later may bring a newer copy, and would fail to load behind the system's. */
void unwinder_load(bool if_absent);

/* Visits the return addresses from the innermost outwards until `visit` returns true, and says if
 * it did. */
bool unwinder_walk(bool (*visit)(const void *address, void *data), void *data);

#endif
