#include "input/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *read_limited(FILE *file, size_t *size)
{
    /* The pages that are never written cost nothing. */
    char *text = must(malloc(MAX_FILE_SIZE + 2));
    *size = fread(text, 1, MAX_FILE_SIZE + 1, file);
    text[*size] = '\0';
    return must(realloc(text, *size + 1));
}

char *read_file(const char *path, size_t *size)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(path, "re");
    char *text = file ? read_limited(file, size) : NULL;
    bool ok = false;
    if (!file || ferror(file))
        complain("%s: %s", path, strerror(errno));
    else if (*size > MAX_FILE_SIZE)
        complain("%s: not checked: it is larger than the limit of %d MB", path, MAX_FILE_MEGABYTES);
    else
        ok = true;
    if (file)
        fclose(file);
    if (!ok) {
        free(text);
        return NULL;
    }
    if (starts_with(text, byte_order_mark))
        memset(text, ' ', strlen(byte_order_mark));
    return text;
}

unsigned line_at(const char *text, const char *place)
{
    unsigned line = 1;
    for (; text < place; text++)
        line += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    return line;
}

bool is_source_name(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && (!strcasecmp(suffix, ".cl") || !strcasecmp(suffix, ".opencl"));
}

char *side_path(const char *source, const char *suffix)
{
    const char *end = is_source_name(source) ? strrchr(source, '.') : source + strlen(source);
    return format("%.*s%s", (int)(end - source), source, suffix);
}

bool read_side_file(const char *source, const char *suffix, char **text)
{
    char *path = side_path(source, suffix);
    size_t size = 0;
    bool is_absent = access(path, F_OK) != 0 && errno == ENOENT;
    *text = is_absent ? NULL : read_file(path, &size);
    if (*text && strlen(*text) < size) {
        complain("%s:%u: this line has a NUL byte; save the file as UTF-8", path,
                 line_at(*text, *text + strlen(*text)));
        free(*text);
        *text = NULL;
    }
    free(path);
    return is_absent || *text;
}
