/* One launch record, as docs/lint.md describes it. */
#ifndef LINT_RECORD_H
#define LINT_RECORD_H

#include <jansson.h>
#include <stdbool.h>

/* `field` is "global", "local" or "offset". */
bool record_sizes_are_valid(const json_t *sizes, const char *field);
/* What those may be, in words, as a new string. */
char *record_size_range(const char *field);

/* A new record with what `written` says, spelled as the library would: 96 for 96.0 or "96", [8] for
 * 8, "local" for "Local". Keys that mean nothing are added to the object `unknown`. If it is not
 * valid, returns NULL and sets `*problem` to a new string. */
json_t *record_read(json_t *written, json_t *unknown, char **problem);

#endif
