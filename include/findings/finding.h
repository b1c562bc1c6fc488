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
    UNFLUSHED_SEMAPHORE, /* a signal that was never flushed */

    /* The rest are notes, which are not findings and fail no run. */
    FLUSHED_BY_TIMER,
    UNFLUSHED_AT_EXIT,
    UNCONFIRMED_CALLBACK,
};

#define FINDING_KINDS (UNCONFIRMED_CALLBACK + 1)

static inline bool finding_is_note(enum finding_kind kind)
{
    return kind >= FLUSHED_BY_TIMER;
}

static inline bool finding_wants_notes(void)
{
    return options.log >= (options.mode == MODE_CHECK ? LOG_WARN : LOG_INFO);
}

/* A kind's name in reports and in suppression files. */
static inline const char *finding_id(enum finding_kind kind)
{
    static const char *const ids[FINDING_KINDS] = {
        "unflushed-dependency", "unflushed-poll",    "unflushed-callback",  "unflushed-semaphore",
        "flushed-by-timer",     "unflushed-at-exit", "unconfirmed-callback"};
    return ids[kind];
}

struct finding {
    enum finding_kind kind;
    struct finding_side {
        const char *call;
        call_site site;
        unsigned queue;
    } unflushed, needed_by;
    const char *kernel; /* the name of the unflushed kernel, or ""; it is never freed */
    call_site queue_created_at;
    bool fresh_markers; /* the loop polls a new marker each time, which no flush mends */
};

/* Findings with equal keys have the same fingerprint, and the same suppressions match them. */
struct finding_key {
    const char *id, *unflushed_call, *needing_call, *kernel;
    call_site unflushed, needing;
    uintptr_t forks;
};

struct finding_key finding_key(const struct finding *finding);

/* Those that were not silenced. */
extern _Atomic uint64_t finding_count;

void finding_add(const struct finding *given);

/* Whether this process has had any finding, one with these stacks, or one with these lines. */
bool finding_has_any(void);
bool finding_has_stacks(const struct finding *finding);
bool finding_has_lines(uint64_t fingerprint, bool suppressed);

/* Unlocked: the last message of a process that used OpenCL, and of one that did not. */
void finding_summary(uint64_t inserted_flushes);
void finding_summary_unused(void);

void finding_after_fork(void);

#endif
