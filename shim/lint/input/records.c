#include "input/records.h"

#include "ir/kernel.h"
#include "launch/launch.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static json_int_t least(const char *field)
{
    return strcmp(field, "offset") == 0 ? 0 : 1;
}

static json_int_t most(const char *field)
{
    return strcmp(field, "local") == 0 ? MAX_LOCAL_SIZE : INT64_MAX / 2;
}

static bool are_sizes(const json_t *sizes, const char *field)
{
    if (!sizes || json_is_null(sizes))
        return true;
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const json_t *size = json_array_get(sizes, i);
        json_int_t value = json_integer_value(size);
        if (!json_is_null(size) &&
            (!json_is_integer(size) || value < least(field) || value > most(field)))
            return false;
    }
    return json_array_size(sizes) >= 1 && json_array_size(sizes) <= DIMENSIONS;
}

/* The name of a field that is wrong, or NULL. */
static const char *bad_field(const json_t *record)
{
    static const char *const fields[] = {"global", "local", "offset"};
    if (!json_is_string(json_object_get(record, "kernel")))
        return "kernel";
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!are_sizes(json_object_get(record, fields[i]), fields[i]))
            return fields[i];
    const json_t *arguments = json_object_get(record, "args");
    return !arguments || json_is_array(arguments) || json_is_object(arguments) ? NULL : "args";
}

/* A kill or a full disk can leave the start of a record, with the next one on the same line. */
static void read_line(json_t *records, const char *path, size_t number, const char *line)
{
    if (!line[strspn(line, " \t\r")])
        return;
    json_error_t error;
    json_t *record = json_loads(line, 0, &error);
    for (const char *next = line; !record && (next = strchr(next + 1, '{'));)
        record = json_loads(next, 0, NULL);
    const char *field = record ? bad_field(record) : NULL;
    if (!record)
        complain("%s:%zu: skipping this launch: %s", path, number, error.text);
    else if (field)
        complain("%s:%zu: skipping this launch: \"%s\" is not valid", path, number, field);
    else
        json_array_append(records, record);
    json_decref(record);
}

json_t *records_read(const char *source)
{
    char *text, *path = side_path(source, ".launches");
    json_t *records = read_side_file(source, ".launches", &text) ? must(json_array()) : NULL;
    size_t number = 0;
    for (char *rest = text; records && rest;)
        read_line(records, path, ++number, strsep(&rest, "\n"));
    free(text);
    free(path);
    return records;
}

json_t *records_of(const json_t *records, const char *source, LLVMValueRef function)
{
    json_t *own = must(json_array());
    bool left_out = false;
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        const char *name = json_string_value(json_object_get(record, "kernel"));
        if (!name || strcmp(name, kernel_name(function)) == 0) {
            json_array_append(own, record);
            left_out |= json_is_true(json_object_get(record, "left_out"));
        }
    }
    if (left_out)
        complain(
            "%s: some launches of '%s' were left out, and are judged by what they had in common",
            source, kernel_name(function));
    return own;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads numbers with one of `separators` between them. Returns NULL if there is anything else. */
static json_t *read_numbers(const char *text, const char *separators, bool hexadecimal)
{
    json_t *numbers = must(json_array());
    for (;; text++) {
        text = skip_spaces(text);
        const char *digits = text + (*text == '-');
        char *end;
        errno = 0;
        int base = hexadecimal && strncasecmp(digits, "0x", 2) == 0 ? 16 : 10;
        json_array_append_new(numbers, json_integer((json_int_t)strtoull(text, &end, base)));
        if (errno || !isdigit((unsigned char)*digits))
            break;
        text = skip_spaces(end);
        if (!*text)
            return numbers;
        if (!strchr(separators, *text))
            break;
    }
    json_decref(numbers);
    return NULL;
}

bool record_state_sizes(json_t *record, const char *field, const char *option, const char *text)
{
    json_t *sizes = read_numbers(text, ",xX", false);
    bool ok = sizes && are_sizes(sizes, field);
    if (ok)
        json_object_set(record, field, sizes);
    else
        complain("%s needs X[,Y[,Z]], whole numbers from %lld to %lld, not '%s'", option,
                 least(field), most(field), text);
    json_decref(sizes);
    return ok;
}

bool record_state_argument(json_t *record, const char *text)
{
    const char *start = skip_spaces(text), *equals = strchr(text, '=');
    int length = (int)strcspn(start, " \t=");
    json_t *numbers = equals && length ? read_numbers(equals + 1, "", true) : NULL;
    if (!numbers) {
        complain("--arg needs NAME=INTEGER, not '%s'", text);
        return false;
    }
    if (!json_object_get(record, "args"))
        json_object_set_new(record, "args", json_object());
    char *name = format("%.*s", length, start);
    json_object_set_nocheck(json_object_get(record, "args"), name, json_array_get(numbers, 0));
    free(name);
    json_decref(numbers);
    return true;
}
