#include "compile/unit.h"

#include "input/files.h"
#include "input/options.h"
#include "input/raw_string.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns the copy's path as a new string, or NULL. Clang inherits its descriptor. */
static char *copy_to_memory(struct unit *unit, const char *path, const char *text, size_t size)
{
    FILE *copy = fdopen(memfd_create("source", 0), "w");
    if (copy) {
        list_push(&unit->copies, copy);
        fputs("#line 1 \"", copy);
        for (const char *at = path; *at; at++)
            fprintf(copy, *at == '"' || *at == '\\' || *at == '\n' ? "\\%03o" : "%c", *at);
        fputs("\"\n", copy);
        fwrite(text, 1, size, copy);
    }
    if (!copy || fflush(copy) != 0) {
        complain("%s: cannot copy it: %s", path, strerror(errno));
        return NULL;
    }
    /* Headers in quotes are looked for beside the original. */
    char *scratch = format("%s", path);
    list_push(&unit->options, format("-iquote"));
    list_push(&unit->options, options_plain_path(dirname(scratch)));
    free(scratch);
    return format("/dev/fd/%d", fileno(copy));
}

/* Returns the path for clang as a new string, or NULL. */
static char *prepare(struct unit *unit, const char *path, char **text)
{
    size_t size;
    *text = read_file(path, &size);
    enum unwrapped result = *text ? raw_strings_unwrap(*text, path) : UNWRAPPED_BADLY;
    if (result == UNWRAPPED_BADLY)
        return NULL;
    return result == UNWRAPPED || !is_regular_file(path) ? copy_to_memory(unit, path, *text, size)
                                                         : options_plain_path(path);
}

/* One that is not there is left to clang, which also looks in the folders of -I. */
static bool prepare_header(struct unit *unit, size_t index)
{
    char *header = unit->options.items[index], *text;
    if (access(header, F_OK) != 0)
        return true;
    char *path = prepare(unit, header, &text);
    unit->options.items[index] = path;
    free(header);
    free(text);
    return path;
}

bool unit_open(struct unit *unit, const char *source, const struct list *given)
{
    *unit = (struct unit){.source = source};
    if (!options_collect(source, given, &unit->options))
        return false;
    for (size_t i = 1; i < unit->options.count; i++)
        if (!strcmp(unit->options.items[i - 1], "-include") && !prepare_header(unit, i))
            return false;
    unit->path = prepare(unit, source, &unit->text);
    return unit->path;
}

void unit_free(struct unit *unit)
{
    LIST_EACH (FILE *, copy, unit->copies)
        fclose(copy);
    list_free(&unit->copies);
    list_free_with_items(&unit->options);
    free(unit->path);
    free(unit->text);
}
