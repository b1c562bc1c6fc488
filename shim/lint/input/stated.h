/* The launch that the command line states, as a record. */
#ifndef LINT_STATED_H
#define LINT_STATED_H

#include <jansson.h>
#include <stdbool.h>

/* These add an option's value to the record, or say what is wrong with it and return false. */
bool state_sizes(json_t *record, const char *field, const char *option, const char *text);
bool state_argument(json_t *record, const char *text);

#endif
