#include "compile/nesting.h"

#include "base/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum level { LEVEL_BRACE, LEVEL_PARENTHESIS, LEVEL_IF, LEVEL_DO, LEVEL_OTHER };

struct scan {
    enum level levels[MAX_NESTING + 1];
    size_t depth;
    size_t operators;     /* in the expression so far */
    bool statement_ended; /* by the last token; the next one says how many levels end with it */
    const char *file;     /* in the text, after its opening quote */
    unsigned long line;
};

static bool is_word(const char *token, size_t length, const char *word)
{
    return length == strlen(word) && starts_with(token, word);
}

/* Closes statements up to the innermost bracket, or up to one of this kind. Returns whether it has
 * stopped at such a one, which stays open. */
static bool close_until(struct scan *scan, enum level kind)
{
    for (; scan->depth; scan->depth--) {
        enum level top = scan->levels[scan->depth - 1];
        if (top == kind || top == LEVEL_BRACE || top == LEVEL_PARENTHESIS)
            return top == kind;
    }
    return false;
}

static void take_word(struct scan *scan, const char *word, size_t length)
{
    if (is_word(word, length, "if"))
        scan->levels[scan->depth++] = LEVEL_IF;
    else if (is_word(word, length, "do"))
        scan->levels[scan->depth++] = LEVEL_DO;
    else if (is_word(word, length, "for") || is_word(word, length, "while") ||
             is_word(word, length, "switch"))
        scan->levels[scan->depth++] = LEVEL_OTHER;
}

static void take_mark(struct scan *scan, char mark)
{
    if (strchr("{([", mark)) {
        scan->levels[scan->depth++] = mark == '{' ? LEVEL_BRACE : LEVEL_PARENTHESIS;
    } else if (strchr("})]", mark)) {
        close_until(scan, LEVEL_BRACE);
        scan->depth -= scan->depth > 0;
    }
    scan->statement_ended = mark == ';' || mark == '}';
    scan->operators = strchr(";,{}", mark) ? 0 : scan->operators;
}

static void take_token(struct scan *scan, const char *token, size_t length)
{
    if (scan->statement_ended) {
        scan->statement_ended = false;
        enum level continued = is_word(token, length, "else")    ? LEVEL_IF
                               : is_word(token, length, "while") ? LEVEL_DO
                                                                 : LEVEL_BRACE;
        if (close_until(scan, continued) && continued != LEVEL_BRACE) {
            scan->levels[scan->depth - 1] = LEVEL_OTHER;
            return;
        }
    }
    if (is_name_character(*token))
        take_word(scan, token, length);
    else
        take_mark(scan, *token);
}

/* Reads a line such as `# 12 "k.cl"`, or skips a pragma. Returns the end of the line. */
static const char *take_directive(struct scan *scan, const char *at)
{
    char *rest;
    unsigned long line = strtoul(at + 1, &rest, 10);
    if (line && starts_with(rest, " \"")) {
        scan->line = line - 1;
        scan->file = rest + 2;
    }
    return strchrnul(at, '\n');
}

/* Returns what follows the token or space at `at`. */
static const char *advance(struct scan *scan, const char *at)
{
    if (*at == '#')
        return take_directive(scan, at);
    scan->line += *at == '\n';
    if (isspace((unsigned char)*at))
        return at + 1;
    const char *end = *at == '"' || *at == '\'' ? skip_quoted(at) : at + 1;
    while (is_name_character(*at) && is_name_character(*end))
        end++;
    /* A cast or a call is an operator too, and one such as && or <= has two characters. */
    scan->operators += strchr("+-*/%&|^<>=!~?(", *at) != NULL;
    end += strchr("&|<>=!", *at) && *end && strchr("&|<>=", *end);
    take_token(scan, at, end - at);
    return end;
}

bool nesting_is_within_limits(const char *text, const char *source)
{
    struct scan scan = {.file = source, .line = 1};
    while (*text && scan.depth <= MAX_NESTING && scan.operators <= MAX_OPERATORS)
        text = advance(&scan, text);
    int length = (int)strcspn(scan.file, "\"\n");
    if (scan.depth > MAX_NESTING)
        complain("%s: not checked: at %.*s:%lu the nesting is past the depth limit of %d levels, "
                 "where each bracket, if, else if and loop is one",
                 source, length, scan.file, scan.line, MAX_NESTING);
    else if (scan.operators > MAX_OPERATORS)
        complain("%s: not checked: at %.*s:%lu an expression is past the limit of %d operators",
                 source, length, scan.file, scan.line, MAX_OPERATORS);
    return scan.depth <= MAX_NESTING && scan.operators <= MAX_OPERATORS;
}
