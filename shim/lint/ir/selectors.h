/* Finds each phi's selectors: the branches that decide which value it takes. If work-items go
 * different ways at a selector, the phi differs between them even though each of its inputs is
 * uniform. The literature calls this sync dependence. */
#ifndef LINT_SELECTORS_H
#define LINT_SELECTORS_H

#include "ir/graph.h"

/* Fills in node.selectors and block.selected_phis, unless that has been done. */
void selectors_find(struct graph *graph);

#endif
