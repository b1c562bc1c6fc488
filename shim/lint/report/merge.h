/* Makes one warning of a cause in a helper, however many kernels and sources reach it. */
#ifndef LINT_MERGE_H
#define LINT_MERGE_H

#include <jansson.h>

/* Returns a new array. A finding in a helper comes with a field "helper", which is removed. That
 * has a "key" for the cause, and a note "call" that stands for the finding if it is merged away. */
json_t *merge_findings(const json_t *findings);

#endif
