/* OpenCL build options, turned into arguments for clang.
 *
 * Saved options come from the program under study, and clang has options that load plugins and
 * write files. So only those that OpenCL defines get through; any other is left out with a note.
 */
#ifndef LINT_OPTIONS_H
#define LINT_OPTIONS_H

#include "util.h"

/* Appends new strings to `arguments`: what the library saved beside `source` (for X.cl: X.headers,
 * X.options, X.cwd), then the words in `given`. Says why and returns false if they are unusable. */
bool options_collect(const char *source, const struct list *given, struct list *arguments);

/* A new copy of `path` that clang cannot take for an option or a response file. */
char *options_plain_path(const char *path);

#endif
