#include "base/util.h"

#include <ctype.h>
#include <err.h>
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

char *read_text(FILE *file)
{
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', file) >= 0)
        return text;
    free(text);
    return allocate(1, 1);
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

char *trimmed(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return must(strndup(text, length));
}

bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

const char *skip_quoted(const char *text)
{
    char quote = *text++;
    for (; *text && *text != '\n' && *text != quote; text++)
        text += text[0] == '\\' && text[1];
    return text + (*text == quote);
}
