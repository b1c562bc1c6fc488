#include "report/output.h"

#include "ir/kernel.h"
#include "report/merge.h"

#include <stdlib.h>

struct output output_new(bool json, bool verbose)
{
    return (struct output){json, verbose, .findings = must(json_array()),
                           .unchecked = must(json_array())};
}

static const char *text_in(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

static void print_remark(const json_t *remark, const char *level)
{
    json_int_t line = json_integer_value(json_object_get(remark, "line"));
    fputs(text_in(remark, "file"), stdout);
    if (line)
        printf(":%lld:%lld", line, json_integer_value(json_object_get(remark, "column")));
    printf(": %s: %s", level, text_in(remark, "message"));
    if (text_in(remark, "check"))
        printf(" [%s]", text_in(remark, "check"));
    putchar('\n');

    const json_t *notes = json_object_get(remark, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_remark(json_array_get(notes, i), "note");
}

void output_report(struct output *output, struct report *report, size_t launches)
{
    json_t *findings = report_finish(report);
    output->kernels++;
    output->with_barrier += report->barriers > 0;
    output->silenced += report->silenced;
    if (output->verbose) {
        FILE *out = output->json ? stderr : stdout;
        fprintf(out, "%s: checked %s '%s': barriers %zu, loops %zu, ", report->source,
                kernel_kind(report->function), kernel_name(report->function), report->barriers,
                report->loops);
        if (launches)
            fprintf(out, "launches %zu, ", launches);
        fprintf(out, "findings %zu\n", json_array_size(findings));
    }
    json_array_extend(output->findings, findings);
    json_decref(findings);
    fflush(stdout); /* before the next complaint */
}

void output_unchecked(struct output *output, const char *path)
{
    json_array_append_new(output->unchecked, json_string_nocheck(path));
}

/* JSON must be UTF-8 and a file's name need not be. Such a name gets a ? for each byte past ASCII.
 */
static void repair(json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        repair(json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        repair(json_object_iter_value(at));
    if (!json_is_string(value))
        return;
    char *text = format("%s", json_string_value(value));
    if (json_string_set(value, text) != 0) {
        for (char *byte = text; *byte; byte++)
            if (*byte & 0x80)
                *byte = '?';
        json_string_set(value, text);
    }
    free(text);
}

static void print_document(const struct output *output)
{
    json_t *document =
        must(json_pack("{sO sO s{sI sI sI sI}}", "findings", output->findings, "unchecked",
                       output->unchecked, "counts", "files", (json_int_t)output->files, "kernels",
                       (json_int_t)output->kernels, "with_barrier",
                       (json_int_t)output->with_barrier, "silenced", (json_int_t)output->silenced));
    repair(document);
    json_dumpf(document, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
}

enum status output_finish(struct output *output)
{
    json_t *merged = merge_findings(output->findings);
    json_decref(output->findings);
    output->findings = merged;
    size_t findings = json_array_size(output->findings);
    size_t unchecked = json_array_size(output->unchecked);
    if (output->json)
        print_document(output);
    for (size_t i = 0; !output->json && i < findings; i++)
        print_remark(json_array_get(merged, i), "warning");
    json_decref(output->findings);
    json_decref(output->unchecked);

    bool lost = fflush(stdout) != 0 || ferror(stdout);
    if (lost)
        complain("cannot write the findings to standard output");
    else if (unchecked || output->files > 1)
        complain("files checked %zu, not checked %zu; kernels %zu, with a barrier %zu; "
                 "findings %zu, silenced %zu",
                 output->files, unchecked, output->kernels, output->with_barrier, findings,
                 output->silenced);
    if (!output->kernels && !unchecked)
        complain("nothing was checked");
    if (lost || unchecked || !output->kernels)
        return STATUS_TROUBLE;
    return findings ? STATUS_FINDINGS : STATUS_CLEAN;
}
