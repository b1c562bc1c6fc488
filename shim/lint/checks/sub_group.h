/* The check divergent-sub-group: a sub-group function that only part of a sub-group reaches. */
#ifndef LINT_SUB_GROUP_H
#define LINT_SUB_GROUP_H

#include "report/report.h"

/* `records` are those of the function's launches. */
void check_sub_groups(struct graph *graph, const json_t *records, struct report *report);

#endif
