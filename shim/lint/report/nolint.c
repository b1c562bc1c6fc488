#include "report/nolint.h"

#include "base/util.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

/* The lines of one file where one check is silent. */
struct nolint {
    char *key;
    bool *silent; /* by line, from 1 */
    size_t lines;
    UT_hash_handle hh;
};

/* Whether what follows a directive is no list, or a list of patterns with one for this check. */
static bool names(const char *rest, const char *check)
{
    size_t length = strcspn(rest, ")");
    if (*rest != '(' || !rest[length])
        return true;
    char *list = format("%.*s", (int)length - 1, rest + 1);
    bool found = false;
    for (char *patterns = list; patterns && !found;)
        found = fnmatch(strsep(&patterns, ", \t"), check, FNM_CASEFOLD) == 0;
    free(list);
    return found;
}

static bool is_directive(const char *text, const char *name, const char *check)
{
    return starts_with(text, name) && !isalnum((unsigned char)text[strlen(name)]) &&
           names(text + strlen(name), check);
}

static void mark_lines(struct nolint *nolint, char *text, const char *check)
{
    nolint->silent = allocate(strlen(text) + 3, sizeof *nolint->silent);
    unsigned open = 0;
    while (*text) {
        bool *silent = &nolint->silent[++nolint->lines];
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        *silent |= open > 0;
        for (; (text = strstr(text, "NOLINT")); text++) {
            silent[0] |= is_directive(text, "NOLINT", check);
            silent[1] |= is_directive(text, "NOLINTNEXTLINE", check);
            open += is_directive(text, "NOLINTBEGIN", check);
            open -= open && is_directive(text, "NOLINTEND", check);
        }
        text = next;
    }
}

static void read_comments(struct nolint *nolint, const char *path, const char *check)
{
    /* A pipe has been read by clang, and #line can name a file that is not here. */
    FILE *file = is_regular_file(path) ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char *text = read_text(file);
    mark_lines(nolint, text, check);
    free(text);
    fclose(file);
}

bool nolint_covers(struct nolint **cache, const char *file, unsigned line, const char *check)
{
    char *key = format("%s %s", check, file);
    struct nolint *nolint;
    HASH_FIND_STR(*cache, key, nolint);
    if (nolint) {
        free(key);
    } else {
        nolint = allocate(1, sizeof *nolint);
        nolint->key = key;
        HASH_ADD_STR(*cache, key, nolint);
        read_comments(nolint, file, check);
    }
    return line && line <= nolint->lines && nolint->silent[line];
}

void nolint_free(struct nolint **cache)
{
    for (struct nolint *nolint = *cache; nolint; nolint = nolint->hh.next) {
        free(nolint->key);
        free(nolint->silent);
    }
    HASH_FREE(*cache);
}
