/* Where a call to one of our exported symbols would have gone without them: to the next definition
 * in the global scope, or else to one among the caller's own dependencies. */
#ifndef CLAUTOFLUSH_LOADER_SCOPE_H
#define CLAUTOFLUSH_LOADER_SCOPE_H

#include "loader/library.h"

/* A call's way, while that is the same for every caller; and otherwise NULL. */
extern HIDDEN const struct way *_Atomic scope_common_ways[API_CALLS];

/* The way for this caller, or NULL if no loaded library has the function. It may take the dynamic
 * linker's lock for a module's first call: one that needs no handle, or that the global scope has
 * not answered before. */
const struct way *scope_find_way(enum api_call call, const void *caller);

/* Some drivers' dispatch tables name public symbols, which are ours, so that a loader would send
 * the call back to us for ever. If this handle's table does so, returns the driver's own function.
 */
api_function scope_behind_dispatch(enum api_call call, const void *handle);

#endif
