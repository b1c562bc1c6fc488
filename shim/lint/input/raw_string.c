#include "input/raw_string.h"

#include "input/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* As in C++. */
enum { MAX_DELIMITER = 16 };

static const char *skip_comment_or_token(const char *at)
{
    if (starts_with(at, "//"))
        return at + strcspn(at, "\r\n");
    if (starts_with(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at == '"' || *at == '\'')
        return skip_quoted(at);
    if (!is_name_character(*at))
        return at + 1;
    while (is_name_character(*at))
        at++;
    return at;
}

/* The delimiter of the raw string that starts here, which ends at a parenthesis; or NULL. */
static const char *delimiter_at(const char *at)
{
    at += starts_with(at, "u8") ? 2 : 0;
    if (!starts_with(at, "R\""))
        return NULL;
    size_t length = strcspn(at + 2, "() \\\r\n");
    return length <= MAX_DELIMITER && at[2 + length] == '(' ? at + 2 : NULL;
}

/* The start of the next raw string, or the end of the text. */
static char *next_string(char *at)
{
    while (*at && !delimiter_at(at))
        at += skip_comment_or_token(at) - at;
    return at;
}

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n' && *from != '\r')
            *from = ' ';
}

/* An #if outside the strings may choose among them, or end inside one. */
static bool is_conditional(const char *at)
{
    if (*at != '#')
        return false;
    at += 1 + strspn(at + 1, " \t");
    return starts_with(at, "if") || starts_with(at, "el") || starts_with(at, "endif");
}

/* Blanks the host's code up to `end`. Returns whether there is any, with no semicolon in it. */
static bool blank_host_code(char *at, const char *end)
{
    bool has_code = false, has_semicolon = false, keeps_line = false;
    while (at < end) {
        char *next = at + (skip_comment_or_token(at) - at);
        keeps_line = is_conditional(at) || (keeps_line && *at != '\n' && *at != '\r');
        if (!keeps_line) {
            has_code |= !isspace((unsigned char)*at) && *at != '/' && *at != ',';
            has_semicolon |= *at == ';';
            blank(at, next);
        }
        at = next;
    }
    return has_code && !has_semicolon;
}

/* Blanks both ends of the string at `start`, and returns what follows it; NULL if it has no end. */
static char *unwrap(char *start)
{
    const char *delimiter = delimiter_at(start);
    char *body = strchr(start, '(') + 1;
    char *closing = format(")%.*s\"", (int)(body - 1 - delimiter), delimiter);
    char *end = strstr(body, closing), *after = end ? end + strlen(closing) : NULL;
    free(closing);
    if (end) {
        blank(start, body);
        blank(end, after);
    }
    return after;
}

enum unwrapped raw_strings_unwrap(char *text, const char *path)
{
    char *start = next_string(text);
    if (!*start)
        return UNWRAPPED_NOTHING;
    blank_host_code(text, start);
    while (*start) {
        char *after = unwrap(start);
        if (!after) {
            complain("%s:%u: not checked: this raw string is never closed", path,
                     line_at(text, start));
            return UNWRAPPED_BADLY;
        }
        start = next_string(after);
        if (blank_host_code(after, start) && *start) {
            complain("%s:%u: not checked: the host adds text between two raw strings here; run its "
                     "program with clautoflush --kernel-dir=FOLDER, and check that folder",
                     path, line_at(text, after));
            return UNWRAPPED_BADLY;
        }
    }
    return UNWRAPPED;
}
