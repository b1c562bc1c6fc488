/* Tries one device: each of a few scenarios bare, and then under the library. */
#ifndef CLAUTOFLUSH_PROBE_SURVEY_H
#define CLAUTOFLUSH_PROBE_SURVEY_H

#include "trial.h"

#define SURVEY_ROWS 20

struct survey {
    struct trial trial;           /* its `work` is NULL if the device cannot be used */
    struct run set_up;            /* which then says why */
    char rules[128];              /* as the library names them; empty if it named none */
    struct row rows[SURVEY_ROWS]; /* those of one topic stand together */
    unsigned row_count, counts[VERDICTS];

    const char *safe_rules; /* a set that harms no row, where the present one does; or NULL */
    unsigned safe_rules_cured;
};

void survey_device(struct survey *survey, const struct device *tried, const char *library);

/* How many rows do not end right without the library. */
unsigned survey_failures(const struct survey *survey);

#endif
