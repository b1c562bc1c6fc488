/* A second unwinder, many times quicker than libgcc's, for programs that make many calls. It is
 * libunwind on x86-64, where that is installed. It guesses at frames that have no unwind table, so
 * use its result only to recognise a stack. Call these unlocked. */
#ifndef CLAUTOFLUSH_SITES_LIBUNWIND_H
#define CLAUTOFLUSH_SITES_LIBUNWIND_H

#include "os/base.h"

/* This takes the dynamic linker's lock. */
void libunwind_load(void);

/* Fills in return addresses from the innermost outwards. Returns how many, or 0 if it declines. */
int libunwind_walk(const void **addresses, int room);

#endif
