/* Looks for another set of rules, for a device on which the library does harm. */
#ifndef CLAUTOFLUSH_PROBE_RULES_H
#define CLAUTOFLUSH_PROBE_RULES_H

#include "survey.h"

/* Fills in the survey's `safe_rules`, if a set harms none of its rows. */
void rules_find_safe(struct survey *survey);

#endif
