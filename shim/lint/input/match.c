#include "input/match.h"

#include "ir/kernel.h"

#include <stdlib.h>
#include <string.h>

static unsigned line_of(const json_t *record)
{
    return json_integer_value(json_object_get(record, "line"));
}

/* The index of a parameter, or -1. Case counts only where two names differ in nothing else. */
static int parameter_named(LLVMValueRef function, const char *key)
{
    char *name = trimmed(key);
    int exact = -1, alike = -1, count = 0;
    for (int i = 0; i < (int)LLVMCountParams(function); i++) {
        const char *own = kernel_parameter_name(function, i);
        if (strcmp(name, own) == 0)
            exact = i;
        if (strcasecmp(name, own) == 0) {
            alike = i;
            count++;
        }
    }
    free(name);
    return count == 1 ? alike : exact;
}

/* A new list of the record's arguments, with one for each parameter. */
static json_t *by_position(struct records *records, const json_t *record, LLVMValueRef function)
{
    json_t *given = json_object_get(record, "args"), *list = must(json_array());
    unsigned count = LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++)
        json_array_append(list,
                          i < json_array_size(given) ? json_array_get(given, i) : json_null());
    if (json_array_size(given) > count)
        records_warn(records, line_of(record),
                     format("\"args\" has %zu values, but '%s' takes %u", json_array_size(given),
                            kernel_name(function), count));
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        int index = parameter_named(function, json_object_iter_key(at));
        if (index >= 0)
            json_array_set(list, index, json_object_iter_value(at));
        else
            records_warn(records, line_of(record),
                         format("'%s' has no parameter '%s'", kernel_name(function),
                                json_object_iter_key(at)));
    }
    return list;
}

static bool is_whole(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_whole(json_array_get(value, i)))
            return false;
    return json_is_array(value) || json_is_integer(value) || json_is_null(value);
}

/* Whether it fits an integer of this width, with or without a sign. */
static bool fits(const json_t *value, unsigned width)
{
    json_int_t number = json_integer_value(value);
    return !json_is_array(value) &&
           (width > 32 || (number >= -(1LL << (width - 1)) && number < 1LL << width));
}

/* Returns false if the record is not valid. A value of another size than its parameter's is only
 * left out, since a device's predefined macros can give the parameter another type. */
static bool check_integers(struct records *records, const json_t *record, LLVMValueRef function)
{
    json_t *arguments = json_object_get(record, "args");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
        if (LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type) != LLVMIntegerTypeKind)
            continue;
        const json_t *value = json_array_get(arguments, i);
        const char *name = kernel_parameter_name(function, i);
        if (!is_whole(value)) {
            records_reject(records, line_of(record), format("'%s' needs a whole number", name));
            return false;
        }
        if (!is_vector && !fits(value, LLVMGetIntTypeWidth(type))) {
            records_warn(records, line_of(record),
                         format("ignoring the value of '%s', which does not fit its type", name));
            json_array_set(arguments, i, json_null());
        }
    }
    return true;
}

static bool names(const char *name, LLVMValueRef function)
{
    LLVMValueRef exact = LLVMGetNamedFunction(LLVMGetGlobalParent(function), name);
    return exact ? exact == function : strcasecmp(name, kernel_name(function)) == 0;
}

json_t *match_kernel(struct records *records, LLVMValueRef function)
{
    json_t *own = must(json_array()), *distinct, *record;
    const char *name, *key;
    void *next;
    json_object_foreach_safe(records->by_kernel, next, name, distinct)
    {
        if (!names(name, function))
            continue;
        json_object_foreach(distinct, key, record)
        {
            json_object_set_new(record, "args", by_position(records, record, function));
            if (check_integers(records, record, function))
                json_array_append(own, record);
            if (json_object_get(record, "left_out"))
                records_warn(records, line_of(record),
                             format("some launches of '%s' were left out, and are judged by what "
                                    "they had in common",
                                    kernel_name(function)));
        }
        json_object_del(records->by_kernel, name);
    }
    return own;
}

void match_finish(struct records *records)
{
    const char *name;
    json_t *distinct;
    json_object_foreach(records->by_kernel, name, distinct)
    {
        records_warn(
            records, line_of(json_object_iter_value(json_object_iter(distinct))),
            format("ignoring the launches of '%s', which is no kernel of this source", name));
    }
}
