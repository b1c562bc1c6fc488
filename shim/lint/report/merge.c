#include "report/merge.h"

#include "report/describe.h"

#include <stdlib.h>

static bool is_certain(const json_t *finding)
{
    return json_is_true(json_object_get(finding, "certain"));
}

static json_t *helper_field(const json_t *finding, const char *field)
{
    return json_object_get(json_object_get(finding, "helper"), field);
}

/* Its place is before the advice, which is the last note. */
static void add_as_note(json_t *warning, const json_t *other)
{
    json_t *notes = json_object_get(warning, "notes"), *call = helper_field(other, "call");
    json_array_insert(notes, json_array_size(notes) - 1, call);
    if (!is_certain(other))
        return;
    json_t *message = json_object_get(call, "message");
    char *launch = describe_in_words(json_object_get(other, "launch"));
    char *text = format("%s, for certain %s", json_string_value(message), launch);
    json_string_set_nocheck(message, text);
    free(text);
    free(launch);
}

/* The first certain finding speaks for the rest, or else the first of all. */
static json_t *merge(const json_t *alike)
{
    json_t *warning = json_array_get(alike, 0), *kernels = must(json_array());
    for (size_t i = 1; i < json_array_size(alike) && !is_certain(warning); i++)
        if (is_certain(json_array_get(alike, i)))
            warning = json_array_get(alike, i);
    for (size_t i = 0; i < json_array_size(alike); i++) {
        const json_t *other = json_array_get(alike, i);
        json_array_append(kernels, json_object_get(other, "kernel"));
        if (other != warning)
            add_as_note(warning, other);
    }
    if (json_array_size(kernels) > 1)
        json_object_set(warning, "kernels", kernels);
    json_decref(kernels);
    json_object_del(warning, "helper");
    return warning;
}

json_t *merge_findings(const json_t *findings)
{
    json_t *groups = must(json_array()), *by_key = must(json_object());
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const char *key = json_string_value(helper_field(finding, "key"));
        json_t *alike = key ? json_object_get(by_key, key) : NULL;
        if (!alike)
            json_array_append_new(groups, alike = must(json_array()));
        if (key)
            json_object_set_nocheck(by_key, key, alike);
        json_array_append(alike, finding);
    }
    for (size_t i = 0; i < json_array_size(groups); i++)
        json_array_set(groups, i, merge(json_array_get(groups, i)));
    json_decref(by_key);
    return groups;
}
