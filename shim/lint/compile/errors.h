/* Reads clang's errors, for what we can mend ourselves and for what the user can. */
#ifndef LINT_ERRORS_H
#define LINT_ERRORS_H

#include "compile/unit.h"

size_t errors_count(const char *errors);
/* Whether they miss a name that looks like a vendor's. */
bool errors_want_vendor(const char *errors);
/* Appends, as new strings, options that give each such name a meaning. */
void errors_declare_vendors(const char *errors, struct list *options);

/* Prints the first error, and a line with its likely remedy. */
void errors_explain(const struct unit *unit, const char *errors, bool needs_version_2);

#endif
