/* One run of clang, from a source file to unoptimised bitcode with line tables. */
#ifndef LINT_CLANG_H
#define LINT_CLANG_H

#include "base/util.h"

struct attempt {
    bool compiled;
    int bitcode;  /* a file, or -1 */
    char *errors; /* clang's, one on each line; NULL if it could not say, and we have said why */
};

struct attempt clang_run(const char *source, const struct list *options);
void attempt_free(struct attempt *attempt);

#endif
