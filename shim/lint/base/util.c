#include "base/util.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void *must(void *memory)
{
    if (!memory)
        errx(STATUS_TROUBLE, "out of memory");
    return memory;
}

void list_push(struct list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->items = must(reallocarray(list->items, list->capacity, sizeof *list->items));
    }
    list->items[list->count++] = item;
}

void list_free(struct list *list)
{
    free(list->items);
    *list = (struct list){0};
}

void list_free_with_items(struct list *list)
{
    LIST_EACH (void *, item, *list)
        free(item);
    list_free(list);
}

void *allocate(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size));
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

void complain(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    vwarnx(pattern, arguments);
    va_end(arguments);
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_source_name(const char *path)
{
    return ends_with(path, ".cl") || ends_with(path, ".CL");
}

char *read_text(FILE *file)
{
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', file) >= 0)
        return text;
    free(text);
    return allocate(1, 1);
}

char *side_path(const char *source, const char *suffix)
{
    size_t stem = strlen(source) - (is_source_name(source) ? strlen(".cl") : 0);
    return format("%.*s%s", (int)stem, source, suffix);
}

bool read_side_file(const char *source, const char *suffix, char **text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    char *path = side_path(source, suffix);
    FILE *file = fopen(path, "re");
    *text = file ? read_text(file) : NULL;
    bool ok = file ? !ferror(file) : errno == ENOENT;
    if (!ok)
        complain("%s: %s", path, strerror(errno));
    if (*text && starts_with(*text, byte_order_mark))
        memset(*text, ' ', strlen(byte_order_mark));
    if (file)
        fclose(file);
    free(path);
    return ok;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}
