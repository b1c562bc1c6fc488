/* What report.c and verdicts.c share. Call these unlocked. */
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
void verdict_put_advice(struct report *report);

/* What to give the kernel checker. Returns false if KERNEL_DIR has no source for the kernel. */
bool saved_source_path(char path[PATH_MAX], const struct saved *saved);

#endif
