#include "report/describe.h"

#include "ir/kernel.h"

#include <stdlib.h>

static unsigned dimensions_of(const struct launch *launch)
{
    unsigned count = DIMENSIONS;
    while (count > 1 && count > launch->dimensions && launch->local[count - 1] == 1)
        count--;
    return count;
}

static json_t *known(uint64_t number)
{
    return number == UNKNOWN ? json_null() : json_integer((json_int_t)number);
}

/* Leaves the field out if all it would hold is `silent`. */
static void add_sizes(json_t *object, const char *field, const uint64_t *sizes, unsigned count,
                      uint64_t silent)
{
    json_t *list = must(json_array());
    for (unsigned d = 0; d < count; d++) {
        json_array_append_new(list, known(sizes[d]));
        if (sizes[d] != silent)
            json_object_set(object, field, list);
    }
    json_decref(list);
}

static json_t *number_of(LLVMValueRef constant, bool is_unsigned)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return json_integer(is_unsigned ? (json_int_t)LLVMConstIntGetZExtValue(constant)
                                        : LLVMConstIntGetSExtValue(constant));
    json_t *list = must(json_array());
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef index = LLVMConstInt(LLVMGetElementType(type), i, false);
        json_array_append_new(list,
                              number_of(LLVMConstExtractElement(constant, index), is_unsigned));
    }
    return list;
}

json_t *describe_launch(const struct launch *launch, LLVMValueRef function)
{
    json_t *object = must(json_object()), *arguments = must(json_object());
    add_sizes(object, "global", launch->global, dimensions_of(launch), UNKNOWN);
    add_sizes(object, "local", launch->local, dimensions_of(launch), UNKNOWN);
    add_sizes(object, "offset", launch->offset, dimensions_of(launch), 0);
    LIST_EACH (LLVMValueRef, value, launch->arguments)
        if (value)
            json_object_set_new(arguments, kernel_parameter_name(function, value_at),
                                number_of(value, kernel_parameter_is_unsigned(function, value_at)));
    json_object_set_new(object, "args", arguments);
    json_object_set(object, "left_out", json_object_get(launch->record, "left_out"));
    return object;
}

static void print_numbers(FILE *out, const json_t *value, const char *separator)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? separator : "", out);
        print_numbers(out, json_array_get(value, i), separator);
    }
    if (json_is_integer(value))
        fprintf(out, "%lld", json_integer_value(value));
    else if (json_is_null(value))
        fputs("?", out);
}

static void print_tuple(FILE *out, const json_t *value)
{
    bool several = json_array_size(value) > 1;
    fputs(several ? "(" : "", out);
    print_numbers(out, value, ", ");
    fputs(several ? ")" : "", out);
}

char *describe_in_words(const json_t *launch)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs(json_object_get(launch, "left_out") ? "in the launches that were left out, with "
                                              : "in the launch with ",
          out);
    const json_t *global = json_object_get(launch, "global");
    const json_t *local = json_object_get(launch, "local");
    fputs(global ? "global size " : "any global size", out);
    print_numbers(out, global, "x");
    fputs(local ? ", local size " : ", any local size", out);
    print_numbers(out, local, "x");
    const json_t *offset = json_object_get(launch, "offset");
    fputs(offset ? ", offset " : "", out);
    print_tuple(out, offset);

    json_t *arguments = json_object_get(launch, "args");
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at)) {
        fprintf(out, ", %s = ", json_object_iter_key(at));
        print_tuple(out, json_object_iter_value(at));
    }
    fclose(out);
    return must(text);
}

json_t *describe_id(const struct launch *launch, const struct witness *witness, int item)
{
    json_t *id = must(json_array());
    for (int d = 0; d < (int)dimensions_of(launch); d++)
        json_array_append_new(id,
                              known(launch_answer(launch, BUILTIN_GLOBAL_ID, d, witness, item)));
    return id;
}

char *describe_item(const struct launch *launch, const struct witness *witness, int item)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    json_t *id = describe_id(launch, witness, item);
    print_tuple(out, id);
    json_decref(id);
    fclose(out);
    return must(text);
}
