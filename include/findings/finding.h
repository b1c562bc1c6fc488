/* Words the flushes that the program owed, once per pair of call sites, and counts them. It knows
 * nothing of how they were found. Call these with the lock held, unless they say otherwise: they
 * print from deferred jobs. */
#ifndef CLAUTOFLUSH_FINDINGS_FINDING_H
#define CLAUTOFLUSH_FINDINGS_FINDING_H

#include "sites/site.h"

enum finding_kind {
    UNFLUSHED_DEPENDENCY,
    UNFLUSHED_POLL,
    UNFLUSHED_CALLBACK,
    UNFLUSHED_SEMAPHORE, /* a signal that was never flushed; it has no `needed_by` */
    FLUSHED_BY_TIMER,    /* a note at `info`, which is not a finding; it has no `needed_by` */
};

#define FINDING_KINDS (FLUSHED_BY_TIMER + 1)

/* A kind's name in reports and in suppression files. */
static inline const char *finding_id(enum finding_kind kind)
{
    static const char *const ids[FINDING_KINDS] = {"unflushed-dependency", "unflushed-poll",
                                                   "unflushed-callback", "unflushed-semaphore",
                                                   "flushed-by-timer"};
    return ids[kind];
}

struct finding {
    enum finding_kind kind;
    struct finding_side {
        const char *call;
        call_site site;
        unsigned queue;
    } unflushed, needed_by;
    const char *kernel; /* the name of the unflushed kernel, or "" */
    bool fresh_markers; /* the loop polls a new marker each time, which no flush mends */
};

/* Those that were not silenced. */
extern _Atomic uint64_t finding_count;

void finding_add(const struct finding *given);

/* Unlocked: the last message of a process that used OpenCL, and of one that did not. */
void finding_summary(uint64_t inserted_flushes);
void finding_summary_unused(void);

/* Unlocked: this process, or forked child, has begun to use OpenCL. */
void finding_start(void);

void finding_after_fork(void);

#endif
