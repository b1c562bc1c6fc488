#include "report/finding.h"

#include "ir/kernel.h"
#include "report/nolint.h"

#include <stdlib.h>
#include <string.h>

json_t *remark(const struct report *report, LLVMMetadataRef location, char *message)
{
    json_t *remark = must(json_pack(
        "{so si si so}", "file", json_string_nocheck(location_file(location, report->source)),
        "line", location_line(location), "column", location_column(location), "message",
        json_string_nocheck(message)));
    free(message);
    return remark;
}

void note(const struct report *report, json_t *notes, LLVMMetadataRef location, char *message)
{
    json_array_append_new(notes, remark(report, location, message));
}

LLVMMetadataRef note_calls(const struct report *report, json_t *notes, LLVMMetadataRef location)
{
    for (LLVMMetadataRef call; (call = location_call(location)); location = call)
        note(report, notes, call, format("reached through this call"));
    return location;
}

bool is_silenced(const struct report *report, LLVMMetadataRef location, const char *check)
{
    for (; location; location = location_call(location))
        if (nolint_covers(report->nolint, location_file(location, report->source),
                          location_line(location), check))
            return true;
    return false;
}

struct finding *finding_at(struct report *report, LLVMMetadataRef location, const char *kind)
{
    char *key = format("%s %u %s", kind, location_line(location), location_file(location, ""));
    struct finding *finding;
    HASH_FIND_STR(report->findings, key, finding);
    if (finding) {
        free(key);
        return finding;
    }
    finding = allocate(1, sizeof *finding);
    finding->key = key;
    finding->barriers = must(json_object());
    HASH_ADD_STR(report->findings, key, finding);
    return finding;
}

bool finding_wants(const struct finding *finding, bool certain)
{
    return !finding->warning ||
           (certain && !json_is_true(json_object_get(finding->warning, "certain")));
}

/* Two sources may name one header in different ways. A name that #line has made up is taken to
 * mean something only within its source. */
static json_t *describe_helper(const struct report *report, const struct finding *finding,
                               LLVMMetadataRef location, LLVMMetadataRef call)
{
    const char *file = location_file(location, report->source);
    char *path = realpath(file, NULL);
    int length = (int)(strlen(finding->key) - strlen(location_file(location, "")));
    char *key =
        format("%.*s%s %s", length, finding->key, path ? path : file, path ? "" : report->source);
    char *message = format("%s '%s' reaches it too, through this call",
                           kernel_kind(report->function), kernel_name(report->function));
    json_t *helper = json_pack("{so so}", "key", json_string_nocheck(key), "call",
                               remark(report, call, message));
    free(key);
    free(path);
    return helper;
}

json_t *finding_warn(const struct report *report, struct finding *finding, LLVMMetadataRef location,
                     const char *check, bool certain, char *message)
{
    const char *name = kernel_name(report->function);
    json_t *notes = must(json_array());
    json_decref(finding->warning);
    json_decref(finding->advice);
    finding->warning = remark(
        report, location, format("%s, in %s '%s'", message, kernel_kind(report->function), name));
    free(message);
    json_object_update_new(finding->warning, json_pack("{ss so so sb so}", "check", check, "source",
                                                       json_string_nocheck(report->source),
                                                       "kernel", json_string_nocheck(name),
                                                       "certain", certain, "notes", notes));

    LLVMMetadataRef call = note_calls(report, notes, location);
    if (call != location)
        json_object_set_new(finding->warning, "helper",
                            describe_helper(report, finding, location, call));
    /* After #line or #include, nothing else would say which of the user's files this is about. */
    if (strcmp(basename(location_file(call, report->source)), basename(report->source)) != 0)
        note(report, notes, NULL, format("found while checking this file"));
    finding->line = location_line(call);
    return notes;
}

static int by_line(const struct finding *a, const struct finding *b)
{
    return (a->line > b->line) - (a->line < b->line);
}

static void add_last_notes(const struct finding *finding)
{
    json_t *notes = json_object_get(finding->warning, "notes");
    size_t count = 0;
    for (void *at = json_object_iter(finding->barriers); at && count++ < MAX_BARRIER_NOTES;
         at = json_object_iter_next(finding->barriers, at))
        json_array_extend(notes, json_object_iter_value(at));
    if (count > MAX_BARRIER_NOTES) {
        json_t *more = json_copy(finding->advice);
        json_object_set_new(more, "message", json_string("it decides more barriers than these"));
        json_array_append_new(notes, more);
    }
    json_array_append_new(notes, finding->advice);
}

json_t *report_finish(struct report *report)
{
    json_t *warnings = must(json_array());
    HASH_SORT(report->findings, by_line);
    for (struct finding *finding = report->findings; finding; finding = finding->hh.next) {
        if (finding->warning) {
            add_last_notes(finding);
            json_array_append_new(warnings, finding->warning);
        } else {
            report->silenced++;
        }
        json_decref(finding->barriers);
        free(finding->key);
    }
    HASH_FREE(report->findings);
    return warnings;
}
