/* Flushes that the program owed: counted where they are found, and printed a little later.
 * Call these with the records locked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FINDING_H
#define CLAUTOFLUSH_FINDING_H

#include "records.h"

enum finding_kind { UNFLUSHED_DEPENDENCY, UNFLUSHED_POLL, UNFLUSHED_CALLBACK };

extern _Atomic uint64_t finding_count;
extern struct sighting *finding_pending;

/* `call`, made on the `waiting` queue or on one of its events, needed the `owed` command. */
void finding_add(enum finding_kind kind, const struct need *owed, const struct queue *waiting,
                 const struct command *call);

void finding_print_pending(void);

/* Prints the new findings, and unlocks while it does. */
static inline void finding_report(void)
{
    if (finding_pending)
        finding_print_pending();
}

/* The last message at `info`. It unlocks while it prints. */
void finding_summary(void);

/* Unlocked: the summary of a process that made no OpenCL call. */
void finding_summary_unused(void);

void finding_after_fork(void);

#endif
