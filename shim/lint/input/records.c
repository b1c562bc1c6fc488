#include "input/records.h"

#include "input/files.h"
#include "input/record.h"

#include <stdlib.h>
#include <string.h>

/* A file with more bad records or warnings than this is hardly a file of records at all. */
enum { MAX_MESSAGES = 20 };

void records_warn(struct records *records, unsigned line, char *message)
{
    size_t count = json_object_size(records->warned);
    if (count <= MAX_MESSAGES && !json_object_get(records->warned, message)) {
        complain("%s:%u: %s", records->path, line,
                 count < MAX_MESSAGES ? message : "further warnings are not shown");
        json_object_set_nocheck(records->warned, message, json_true());
    }
    free(message);
}

void records_reject(struct records *records, unsigned line, char *message)
{
    complain("%s:%u: skipping this launch: %s", records->path, line, message);
    records->incomplete = true;
    free(message);
}

/* Returns false if the kernel then has too many. */
static bool add(struct records *records, json_t *record, unsigned line)
{
    const char *kernel = json_string_value(json_object_get(record, "kernel"));
    if (!json_object_get(records->by_kernel, kernel))
        json_object_set_new(records->by_kernel, kernel, json_object());
    json_t *own = json_object_get(records->by_kernel, kernel);
    char *key = must(json_dumps(record, JSON_COMPACT | JSON_SORT_KEYS));
    json_object_set_new(record, "line", json_integer(line));
    if (!json_object_get(own, key))
        json_object_set(own, key, record);
    free(key);
    if (json_object_size(own) <= MAX_LAUNCHES)
        return true;
    complain("%s:%u: not checked: '%s' has more than the limit of %d distinct launches",
             records->path, line, kernel, MAX_LAUNCHES);
    return false;
}

/* Where to go on after bad JSON. A full disk can leave the start of a record with the next one on
 * the same line. A brace after a colon is more likely the bad record's own "args". */
static const char *next_record(const char *at)
{
    bool after_colon = false;
    for (at++; *at && (*at != '{' || (after_colon && !starts_with(at, "{\"kernel\""))); at++)
        after_colon = *at == ':' || (after_colon && *at == ' ');
    return at;
}

/* Reads the record at `*at`, and moves past it. */
static json_t *read_record(struct records *records, const char **at, const char *end, unsigned line)
{
    json_error_t error;
    json_t *written =
        json_loadb(*at, end - *at, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
    if (!written) {
        records_reject(records, line, format("it is not valid JSON: %s", error.text));
        *at = next_record(*at);
        return NULL;
    }
    *at += error.position;

    char *problem;
    json_t *unknown = must(json_object()), *record = record_read(written, unknown, &problem);
    for (void *key = json_object_iter(unknown); key; key = json_object_iter_next(unknown, key))
        records_warn(records, line,
                     format("ignoring \"%s\", which is none of kernel, global, local, offset, args "
                            "and left_out",
                            json_object_iter_key(key)));
    if (!record)
        records_reject(records, line, problem);
    json_decref(unknown);
    json_decref(written);
    return record;
}

/* Records may share a line or take several, and the whole file may be one JSON list of them. */
static bool read_all(struct records *records, const char *text)
{
    const char *between = text[strspn(text, " \t\r\n")] == '[' ? " \t\r\n,[]" : " \t\r\n,";
    const char *end = text + strlen(text), *counted = text;
    unsigned line = 1, rejected = 0;
    bool ok = true;
    for (const char *at = text; ok && *(at += strspn(at, between));) {
        line += line_at(counted, at) - 1;
        counted = at;
        json_t *record = read_record(records, &at, end, line);
        ok = record ? add(records, record, line) : ++rejected < MAX_MESSAGES;
        json_decref(record);
    }
    if (rejected == MAX_MESSAGES)
        complain("%s: not checked: giving up after %d bad records", records->path, MAX_MESSAGES);
    return ok;
}

bool records_read(struct records *records, const char *source)
{
    *records = (struct records){side_path(source, ".launches"), must(json_object()),
                                must(json_object()), false};
    char *text;
    bool ok = read_side_file(source, ".launches", &text) && (!text || read_all(records, text));
    free(text);
    return ok;
}

void records_free(struct records *records)
{
    free(records->path);
    json_decref(records->by_kernel);
    json_decref(records->warned);
}
