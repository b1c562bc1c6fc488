/* Counts the inserted flushes, and tells of the first cure. None of this needs the lock. */
#ifndef CLAUTOFLUSH_FLUSH_COUNTS_H
#define CLAUTOFLUSH_FLUSH_COUNTS_H

#include "model/queue.h"

extern HIDDEN _Atomic uint64_t flush_counts[FLUSH_REASONS];
extern HIDDEN const char *const flush_reason_names[FLUSH_REASONS];

uint64_t flush_total(void);

/* Unlocked. The queue's number is 0 if it is not known. */
void flush_count(enum flush_reason reason, unsigned queue);

void flush_counts_after_fork(void);

#endif
