/* Calls that take the dynamic linker's lock, made without a risk of deadlock.
 *
 * The linker holds that lock while it runs constructors and destructors, which may be waiting for
 * the thread that has something to report. Call this unlocked. */
#ifndef CLAUTOFLUSH_SITES_LINKER_H
#define CLAUTOFLUSH_SITES_LINKER_H

#include "os/base.h"

/* Runs `ask` on a short-lived thread. It works on a copy of the data, which is copied back if it
 * ends within two seconds. Returns false if it does not, or if an earlier one is still waiting. */
bool linker_ask(void (*ask)(void *data), void *data, size_t size);

#endif
