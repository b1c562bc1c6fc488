/* The suppression file: lines of ID:GLOB. The launcher reads it too, to refuse a bad one. */
#ifndef CLAUTOFLUSH_FINDINGS_SUPPRESS_H
#define CLAUTOFLUSH_FINDINGS_SUPPRESS_H

#include "findings/finding.h"

/* Call it once, before the others, which then need no lock. Bad lines are left out. */
void suppress_load(const char *path, void (*complain)(const char *complaint));

/* Whether a line matches the text, which is a name or a fingerprint. */
bool suppress_matches_text(enum finding_kind kind, const char *text);

/* The same for a file or a module. */
bool suppress_matches_path(enum finding_kind kind, const char *path);

#endif
