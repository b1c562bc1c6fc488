/* The check spin-wait: a loop that only another work-item's store can end. */
#ifndef LINT_SPIN_H
#define LINT_SPIN_H

#include "ir/graph.h"
#include "report/report.h"

void check_spins(const struct graph *graph, struct report *report);

#endif
