/* The table of CLAUTOFLUSH_* variables and its parser, which the library and the launcher share. */
#ifndef CLAUTOFLUSH_LOG_VARIABLES_H
#define CLAUTOFLUSH_LOG_VARIABLES_H

#include "log/options.h"

#define VARIABLE_COUNT 14

struct variable {
    const char *name, *option;
    const char *valid; /* completes the sentence "expected ..." */

    /* Stores a trimmed value that is not empty in `options`, or returns false. */
    bool (*parse)(const struct variable *variable, const char *text, size_t length);
    unsigned *value;
    const char **path;

    const char *const *words; /* the choices */
    unsigned most, scale;     /* a number is stored times its scale, which allows for decimals */
};

extern HIDDEN const struct variable variables[VARIABLE_COUNT];

/* The values of RULES, in the order of their enum. It ends with NULL. */
extern HIDDEN const char *const rule_names[];

/* Skips a byte order mark and spaces, and gives the length without the spaces that follow. */
const char *trim(const char *text, size_t *length);

/* Returns new memory, or NULL. */
char *absolute_path(const char *path, size_t length);

#endif
