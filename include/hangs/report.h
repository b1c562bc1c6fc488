/* What report.c, verdicts.c and advice.c share. Call these unlocked. */
#ifndef CLAUTOFLUSH_HANGS_REPORT_H
#define CLAUTOFLUSH_HANGS_REPORT_H

#include <limits.h>

#include "hangs/hang.h"

struct report {
    struct message message;
    struct symbols *symbols;
    const struct diagnosis *found;
};

void report_put_site(struct report *report, const char *key, call_site site);

void verdict_put_cause(struct report *report);
void advice_put(struct report *report);

/* The driver's error for such a query does not say that the command is unfinished. */
static inline bool polls_times(const struct diagnosis *found)
{
    return found->stall.call.call == &api_rows[API_clGetEventProfilingInfo];
}

/* What to give the kernel checker. Returns false if KERNEL_DIR has no source for the kernel. */
bool saved_source_path(char path[PATH_MAX], const struct saved *saved);

#endif
