/* The comments NOLINT, NOLINTNEXTLINE, NOLINTBEGIN and NOLINTEND, as clang-tidy reads them. */
#ifndef LINT_NOLINT_H
#define LINT_NOLINT_H

#include <stdbool.h>

/* `*cache` starts as NULL, and keeps what has been read. */
struct nolint;

bool nolint_covers(struct nolint **cache, const char *file, unsigned line, const char *check);
void nolint_free(struct nolint **cache);

#endif
