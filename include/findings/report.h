/* A finding with its sites resolved to lines, and its wording. Call these unlocked. */
#ifndef CLAUTOFLUSH_FINDINGS_REPORT_H
#define CLAUTOFLUSH_FINDINGS_REPORT_H

#include "findings/finding.h"

#define REPORT_DEPTH 8

struct report {
    const struct finding *finding;
    struct report_stack {
        struct place places[REPORT_DEPTH]; /* the site, and then its callers */
        unsigned count;
    } unflushed, needed_by;
    uint64_t fingerprint; /* the same for every run of one build, wherever that is installed */
    bool suppressed;
};

/* Returns new memory, which points to the finding; or NULL. */
struct report *report_resolve(const struct finding *finding);

/* Sends it to the log and to the launcher. */
void report_send(const struct report *report);

/* Adds " [id fingerprint]" to the text, and both to the JSON. */
void report_put_name(struct message *message, enum finding_kind kind, uint64_t fingerprint);

#endif
