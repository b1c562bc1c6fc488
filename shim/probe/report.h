/* All that the probe prints: results on stdout, and progress and its own trouble on stderr. */
#ifndef CLAUTOFLUSH_PROBE_REPORT_H
#define CLAUTOFLUSH_PROBE_REPORT_H

#include "survey.h"

/* Progress is one line for each device, with a dot for each scenario. After harm there is a
 * second, with a dot for each set of rules. */
void report_start(const struct device *tried, unsigned number, unsigned count);
void report_other_rules(void);
void report_step(void);

/* A table and a conclusion, or one line of JSON. */
void report_survey(const struct survey *survey);

/* Exits with PROBE_TROUBLE. */
PRINTF(1) _Noreturn void report_trouble(const char *format, ...);

#endif
