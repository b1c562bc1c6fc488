/* The check divergent-barrier: a barrier or work-group function under control flow that depends on
 * the work-item. */
#ifndef LINT_BARRIER_H
#define LINT_BARRIER_H

#include "graph.h"
#include "report.h"

void check_barriers(const struct graph *graph, struct report *report);

#endif
