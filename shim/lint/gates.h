/* Which branches pick the value of a phi. If work-items part ways at one of these gates, the phi
 * tells which way each of them went, or how many trips it made. */
#ifndef LINT_GATES_H
#define LINT_GATES_H

#include "graph.h"

/* Fills in node.gates and block.gated. */
void gates_find(const struct graph *graph);

#endif
