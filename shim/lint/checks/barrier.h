/* The check divergent-barrier: a barrier that the work-items of a group may not all call alike. */
#ifndef LINT_BARRIER_H
#define LINT_BARRIER_H

#include "report/report.h"

/* `records` are those of the function's launches. */
void check_barriers(struct graph *graph, const json_t *records, struct report *report);

#endif
