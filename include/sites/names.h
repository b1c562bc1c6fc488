/* The names of functions, as C++ writes them. Call these unlocked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_SITES_NAMES_H
#define CLAUTOFLUSH_SITES_NAMES_H

#include "os/base.h"

/* With the lock held: a copy that is never freed, and is the same for equal texts. It is empty once
 * memory or the room for names has run out. */
const char *name_keep(const char *text);

/* Returns a kept name, or NULL if the symbol is not C++'s or no C++ runtime is loaded. */
const char *name_demangle(const char *symbol);

/* Copies as much as fits, with `filler` in the place of each list of template arguments. */
void name_without_templates(char *to, size_t size, const char *name, const char *filler);

/* The part between the return type and the parameters. */
const char *name_proper(const char *name, size_t *length);

#endif
