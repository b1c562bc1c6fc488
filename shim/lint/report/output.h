/* Prints a run's findings: as text or as one JSON document. That waits for the end of the run,
 * since a later source may reach the same helper. */
#ifndef LINT_OUTPUT_H
#define LINT_OUTPUT_H

#include "report/report.h"

struct output {
    bool json, verbose;
    json_t *findings;
    json_t *unchecked; /* the names of files */
    size_t files, kernels, with_barrier, silenced;
};

struct output output_new(bool json, bool verbose);
/* Finishes a function's report. `launches` is the number of its records. */
void output_report(struct output *output, struct report *report, size_t launches);
void output_unchecked(struct output *output, const char *path);
/* Prints the counts, frees the output and returns the exit status. */
enum status output_finish(struct output *output);

#endif
