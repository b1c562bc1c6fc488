/* A finding with its sites resolved to lines, and its wording. Call these unlocked. */
#ifndef CLAUTOFLUSH_FINDINGS_REPORT_H
#define CLAUTOFLUSH_FINDINGS_REPORT_H

#include "findings/finding.h"

#define REPORT_DEPTH 8

struct resolved {
    const struct finding *finding;
    struct resolved_stack {
        struct place places[REPORT_DEPTH]; /* the site, and then its callers */
        unsigned count;
        bool by_method; /* the site calls a wrapper, in which a queue is an object */
    } unflushed, needed_by, queue_created;
    uint64_t fingerprint; /* the same for every run of one build, wherever that is installed */
    bool suppressed;
};

/* Reads the suppression file, unless that is done. */
void resolve_prepare(void);

/* Returns new memory, which points to the finding; or NULL. */
struct resolved *resolve(const struct finding *finding);

/* Sends it to the log and to the launcher. */
void report_send(const struct resolved *resolved);

/* Adds " [id fingerprint]" to the text, and both to the JSON. */
void report_put_name(struct message *message, enum finding_kind kind, uint64_t fingerprint);

#endif
