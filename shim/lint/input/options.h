/* OpenCL build options, turned into arguments for clang.
 *
 * Saved options come from the program under study, and clang has options that load plugins and
 * write files. So only -include and those that OpenCL defines get through; any other is left out
 * with a note.
 */
#ifndef LINT_OPTIONS_H
#define LINT_OPTIONS_H

#include "base/util.h"

/* Appends new strings to `arguments`. `cwd` is what relative paths start from, or NULL for our own
 * working directory. If the words are unusable, says so of `source` and returns false. */
bool options_translate(const char *source, const struct list *words, const char *cwd,
                       struct list *arguments);
/* Likewise for what the library saved beside `source` (for X.cl: X.headers, X.options, X.cwd),
 * followed by the arguments in `given`. */
bool options_collect(const char *source, const struct list *given, struct list *arguments);

/* The -cl-std= that counts, or NULL. */
const char *options_version(const struct list *arguments);
/* A driver defines __OPENCL_VERSION__ and clang does not. This takes a device of the language's
 * age. */
void options_define_device(struct list *arguments);

/* A new copy of `path` that clang cannot take for an option or a response file. */
char *options_plain_path(const char *path);

#endif
