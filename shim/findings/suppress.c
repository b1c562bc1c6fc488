#include "findings/suppress.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "log/variables.h"
#include "os/table.h"

#define MOST_BYTES (1 << 20)
#define MOST_COMPLAINTS 5
#define FINGERPRINT_DIGITS 16

struct rule {
    struct rule *next;
    unsigned kinds; /* a bit for each */
    char glob[];
};

static struct rule *rules;

static char *trim_in_place(char *text)
{
    size_t length;
    text += trim(text, &length) - text;
    text[length] = '\0';
    return text;
}

/* A comment starts with a # at the start of the line or after a space. */
static char *without_comment(char *line)
{
    line = trim_in_place(line);
    for (char *c = line; (c = strchr(c, '#')); c++)
        if (c == line || c[-1] == ' ' || c[-1] == '\t')
            *c = '\0';
    return trim_in_place(line);
}

static unsigned kinds_named(const char *id)
{
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        if (!strcasecmp(id, finding_id(kind)))
            return 1U << kind;
    return strcmp(id, "*") ? 0 : ~0U;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_rule(char *line)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return "expected ID:GLOB";
    *colon = '\0';
    unsigned kinds = kinds_named(trim_in_place(line));
    const char *glob = trim_in_place(colon + 1);
    if (!kinds)
        return "expected * or the id of a finding, such as unflushed-poll, before the colon";
    if (!*glob)
        return "expected a glob after the colon";
    struct rule *rule = malloc(sizeof *rule + strlen(glob) + 1);
    if (!rule)
        return "out of memory";
    rule->kinds = kinds;
    stpcpy(rule->glob, glob);
    LL_PREPEND(rules, rule);
    return NULL;
}

/* Every process reads the file afresh, so it cannot be a pipe. */
static const char *open_file(const char *path, FILE **file)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) && strcmp(path, "/dev/null") != 0)
        return "it is not a regular file";
    if (status.st_size > MOST_BYTES)
        return "it is larger than 1 MiB";
    return (*file = fopen(path, "re")) ? NULL : strerror(errno);
}

/* A line may end in LF, CR LF or CR. */
static char *take_line(char **rest)
{
    char *line = strsep(rest, "\r");
    if (*rest && **rest == '\n')
        ++*rest;
    return line;
}

void suppress_load(const char *path, void (*complain)(const char *complaint))
{
    char complaint[PATH_MAX + 256], *lines = NULL;
    FILE *file = NULL;
    const char *problem = open_file(path, &file);
    if (!file) {
        snprintf(complaint, sizeof complaint, "cannot read the suppression file %s: %s", path,
                 problem);
        complain(complaint);
        return;
    }
    size_t size = 0;
    for (unsigned number = 1, complaints = 0; getline(&lines, &size, file) >= 0;) {
        for (char *rest = lines; rest && *rest; number++) {
            char *text = without_comment(take_line(&rest)), shown[81];
            snprintf(shown, sizeof shown, "%s", text);
            if (*text && (problem = add_rule(text)) && complaints++ < MOST_COMPLAINTS) {
                snprintf(complaint, sizeof complaint, "%s:%u: \"%s\": %s", path, number, shown,
                         problem);
                complain(complaint);
            }
        }
    }
    free(lines);
    fclose(file);
}

/* The text as it was printed always matches, even if it has brackets, as operator[] does. */
static bool matches(enum finding_kind kind, const char *text, int flags)
{
    for (const struct rule *rule = rules; rule && *text; rule = rule->next)
        if (rule->kinds & 1U << kind &&
            (!strcmp(rule->glob, text) || !fnmatch(rule->glob, text, flags)))
            return true;
    return false;
}

bool suppress_matches_text(enum finding_kind kind, const char *text)
{
    bool is_fingerprint = strspn(text, "0123456789abcdef") == FINGERPRINT_DIGITS;
    return matches(kind, text, is_fingerprint ? FNM_CASEFOLD : 0);
}

/* The whole path may match, or its last parts. There a star stays within one part, so that test_*
 * does not take in all that is under a folder called test_data. */
bool suppress_matches_path(enum finding_kind kind, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (matches(kind, slash + 1, FNM_PATHNAME))
            return true;
    return matches(kind, path, 0);
}
