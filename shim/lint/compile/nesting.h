/* Limits how deep a source nests. Clang descends by recursion, and would run out of stack. */
#ifndef LINT_NESTING_H
#define LINT_NESTING_H

#include <stdbool.h>

/* Each open bracket is a level, and so is each if, else if, loop and switch around a statement. */
enum { MAX_NESTING = 1000, MAX_OPERATORS = 5000 };

/* `text` is the preprocessor's output for `source`. Says where and why it returns false. */
bool nesting_is_within_limits(const char *text, const char *source);

#endif
