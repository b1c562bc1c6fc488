#include "input/stated.h"

#include "base/util.h"
#include "input/record.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

bool state_sizes(json_t *record, const char *field, const char *option, const char *text)
{
    json_t *sizes = read_numbers(text, ",xX", false);
    bool ok = record_sizes_are_valid(sizes, field);
    char *range = record_size_range(field);
    if (ok)
        json_object_set(record, field, sizes);
    else
        complain("%s needs X[,Y[,Z]], %s, not '%s'", option, range, text);
    free(range);
    json_decref(sizes);
    return ok;
}

bool state_argument(json_t *record, const char *text)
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
