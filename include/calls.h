/* The two entries of each call, and the hand-written calls behind them. Call these unlocked.
 * `caller` is the return address into the program. */
#ifndef CLAUTOFLUSH_CALLS_H
#define CLAUTOFLUSH_CALLS_H

#include "api.h"

/* The exported symbols, which stand aside for the layer; and the entries that always track, for
 * the layer's table and for lookups by address. NULL where a call has no such entry. */
extern const union api exported_entries, tracking_entries;

#define ENQUEUE(...)
#define MAP(...)
#define USES(...)
#define CALL(type, name, way, params, ...) type on_##name(const void *caller, LIST params);
#include "api_table.h"

/* At `trace`: a call is about to be made, on this object. */
void trace_call(const char *name, const void *object);

#endif
