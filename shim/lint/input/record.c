#include "input/record.h"

#include "launch/launch.h"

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

bool record_sizes_are_valid(const json_t *sizes, const char *field)
{
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const json_t *size = json_array_get(sizes, i);
        json_int_t value = json_integer_value(size);
        if (!json_is_null(size) &&
            (!json_is_integer(size) || value < least(field) || value > most(field)))
            return false;
    }
    return json_array_size(sizes) >= 1 && json_array_size(sizes) <= DIMENSIONS;
}

char *record_size_range(const char *field)
{
    return format("whole numbers from %lld to %lld", least(field), most(field));
}

/* A new copy in which every whole number is an integer, however it was written. */
static json_t *with_integers(json_t *value)
{
    /* Up to here, a double holds every whole number exactly. */
    const double exact = 0x1p53;
    json_t *quoted =
        json_is_string(value) ? json_loads(json_string_value(value), JSON_DECODE_ANY, NULL) : NULL;
    json_t *copy = json_is_number(quoted) ? json_incref(quoted) : json_copy(value);
    json_decref(quoted);

    double real = json_real_value(copy);
    if (json_is_real(copy) && real > -exact && real < exact && real == (double)(json_int_t)real) {
        json_decref(copy);
        return json_integer((json_int_t)real);
    }
    for (size_t i = 0; i < json_array_size(copy); i++)
        json_array_set_new(copy, i, with_integers(json_array_get(copy, i)));
    for (void *at = json_object_iter(copy); at; at = json_object_iter_next(copy, at))
        json_object_iter_set_new(copy, at, with_integers(json_object_iter_value(at)));
    return copy;
}

static const char *field_named(const char *key)
{
    static const char *const fields[] = {"kernel", "global", "local", "offset", "args", "left_out"};
    char *name = trimmed(key);
    const char *field = NULL;
    for (size_t i = 0; i < COUNT(fields); i++)
        if (strcasecmp(name, fields[i]) == 0)
            field = fields[i];
    free(name);
    return field;
}

static char *set_sizes(json_t *record, const char *field, json_t *value)
{
    json_t *sizes = with_integers(value);
    if (json_is_integer(sizes))
        sizes = json_pack("[o]", sizes);
    json_object_set_new(record, field, sizes);
    if (json_is_null(sizes) || record_sizes_are_valid(sizes, field))
        return NULL;
    char *range = record_size_range(field);
    char *problem = format("\"%s\" needs one to three %s", field, range);
    free(range);
    return problem;
}

/* Returns what is wrong with the value as a new string, or NULL. */
static char *set_field(json_t *record, const char *field, json_t *value)
{
    if (json_object_get(record, field))
        return format("\"%s\" is there twice", field);
    if (!strcmp(field, "kernel")) {
        if (!json_is_string(value))
            return format("\"kernel\" needs a name in quotes");
        char *name = trimmed(json_string_value(value));
        json_object_set_new(record, field, json_string(name));
        free(name);
    } else if (!strcmp(field, "args")) {
        if (!json_is_array(value) && !json_is_object(value) && !json_is_null(value))
            return format("\"args\" needs a list or an object");
        json_object_set_new(record, field, with_integers(value));
    } else if (!strcmp(field, "left_out")) {
        if (!json_is_boolean(value) && !json_is_null(value))
            return format("\"left_out\" needs true or false");
        if (json_is_true(value))
            json_object_set(record, field, value);
    } else {
        return set_sizes(record, field, value);
    }
    return NULL;
}

json_t *record_read(json_t *written, json_t *unknown, char **problem)
{
    json_t *record = must(json_object());
    *problem = json_is_object(written) ? NULL : format("a record is an object, in braces");
    for (void *at = json_object_iter(written); at && !*problem;
         at = json_object_iter_next(written, at)) {
        const char *field = field_named(json_object_iter_key(at));
        if (field)
            *problem = set_field(record, field, json_object_iter_value(at));
        else
            json_object_set(unknown, json_object_iter_key(at), json_true());
    }
    if (!*problem && !json_object_get(record, "kernel"))
        *problem = format("it has no \"kernel\"");
    if (!*problem)
        return record;
    json_decref(record);
    return NULL;
}
