/* Runs clang, from a source file to unoptimised bitcode with line tables. */
#ifndef LINT_CLANG_H
#define LINT_CLANG_H

#include "compile/unit.h"

struct attempt {
    bool compiled;
    int bitcode;  /* a file, or -1 */
    char *errors; /* clang's, one on each line; NULL if it could not say, and we have said why */
};

/* Both take `options` in place of the unit's own. */
struct attempt clang_run(const struct unit *unit, const struct list *options);
/* The preprocessed source as a new string, as far as it gets in spite of errors. Returns NULL, once
 * the reason is on stderr, if that is too large. */
char *clang_preprocess(const struct unit *unit, const struct list *options);

void attempt_free(struct attempt *attempt);

#endif
