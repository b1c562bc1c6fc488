/* The check endless-loop: a loop that a work-item never leaves, whatever the others do. */
#ifndef LINT_ENDLESS_H
#define LINT_ENDLESS_H

#include "report/report.h"

/* `records` are those of the function's launches. */
void check_endless_loops(struct graph *graph, const json_t *records, struct report *report);

#endif
