/* The two entries of each call. A slot is NULL where a call has no such entry. */
#ifndef CLAUTOFLUSH_ENTRY_ENTRY_H
#define CLAUTOFLUSH_ENTRY_ENTRY_H

#include "loader/api.h"

/* The exported symbols, which stand aside for the layer. */
extern const union api exported_entries;

/* Those that never do, for the layer's table and for lookups by address. */
extern const union api tracking_entries;

#endif
