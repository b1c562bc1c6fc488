/* A source and its options, ready for clang to read any number of times.
 *
 * A file that clang cannot take as it is, such as a pipe or a raw string, is replaced by a copy in
 * memory whose first line gives it the file's name. That goes for those of -include too. */
#ifndef LINT_UNIT_H
#define LINT_UNIT_H

#include "base/util.h"

struct unit {
    const char *source; /* as the user named it */
    char *text;
    char *path; /* for clang */
    struct list options;
    struct list copies; /* open streams */
};

/* `given` are the command line's options. Returns false once the reason is on stderr. Either way,
 * the unit must be freed. */
bool unit_open(struct unit *unit, const char *source, const struct list *given);
void unit_free(struct unit *unit);

#endif
