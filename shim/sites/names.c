#include "sites/names.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/lock.h"
#include "os/module.h"
#include "os/table.h"
#include "sites/linker.h"

/* Generated kernels can have any number of names. */
#define MOST_NAMES 65536

typedef char *(*demangler)(const char *name, char *buffer, size_t *size, int *status);

static struct kept {
    uint64_t hash;
    UT_hash_handle hh;
    char text[];
} * names;

const char *name_keep(const char *text)
{
    uint64_t hash = hash_text(HASH_START, text);
    struct kept *kept;
    HASH_FIND(hh, names, &hash, sizeof hash, kept);
    if (kept)
        return kept->text;
    KEEP_ERRNO;
    if (HASH_COUNT(names) >= MOST_NAMES || !(kept = malloc(sizeof *kept + strlen(text) + 1)))
        return "";
    kept->hash = hash;
    stpcpy(kept->text, text);
    HASH_ADD(hh, names, hash, sizeof hash, kept);
    if (HASH_ADDED(kept))
        return kept->text;
    free(kept);
    return "";
}

/* Python loads extension modules privately, so their C++ runtime is not in the global scope. */
static void find_demangler(void *result)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    void *found = real_dlsym(RTLD_DEFAULT, "__cxa_demangle");
    for (size_t i = 0; !found && i < COUNT(runtimes); i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
        found = runtime ? real_dlsym(runtime, "__cxa_demangle") : NULL;
    }
    module_pin(found);
    *(demangler *)result = (demangler)found;
}

/* libstdc++ refuses a symbol of more than 1,024 characters, as expression templates make them. The
 * identifiers before its first template arguments can still be demangled. */
static char *demangle_start(demangler demangle, const char *symbol)
{
    const char *first = symbol + strspn(symbol, "_ZNKL"), *end = first;
    for (char *text; isdigit((unsigned char)*end);) {
        size_t length = strtoul(end, &text, 10);
        end = text + strnlen(text, length);
    }
    char start[256], *whole = NULL;
    snprintf(start, sizeof start, "_ZN%.*sE", (int)(end - first), first);
    char *name = *end == 'I' ? demangle(start, NULL, NULL, NULL) : NULL;
    if (name && asprintf(&whole, "%s<...>", name) < 0)
        whole = NULL;
    free(name);
    return whole;
}

const char *name_demangle(const char *symbol)
{
    static _Atomic demangler known;
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    demangler demangle = known;
    if (!demangle && linker_ask(find_demangler, &demangle, sizeof demangle))
        known = demangle;
    char *name = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!name && !(demangle && (name = demangle_start(demangle, symbol))))
        return NULL;
    lock();
    const char *kept = name_keep(name);
    unlock();
    free(name);
    return *kept ? kept : NULL;
}

static size_t operator_length(const char *text)
{
    static const char *const longest_first[] = {"<<=", ">>=", "<=>", "<<", ">>",
                                                "->",  "<=",  ">=",  "<",  ">"};
    for (size_t i = 0; i < COUNT(longest_first); i++)
        if (!strncmp(text, longest_first[i], strlen(longest_first[i])))
            return strlen(longest_first[i]);
    return 0;
}

/* The length of the piece that begins here, whose brackets and spaces mean nothing. */
static size_t piece(const char *text)
{
    static const char *const pieces[] = {"(anonymous namespace)", "operator()", "->"};
    for (size_t i = 0; i < COUNT(pieces); i++)
        if (!strncmp(text, pieces[i], strlen(pieces[i])))
            return strlen(pieces[i]);
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    if (length == strlen("operator") && !strncmp(text, "operator", length)) {
        length += operator_length(text + length);
        length += text[length] == ' ';
    }
    return length ? length : 1;
}

/* Inside parentheses an angle bracket may be a comparison, so there only parentheses count. */
static const char *after_brackets(const char *text)
{
    int round = 0, angle = 0;
    do {
        round += (*text == '(' && piece(text) == 1) - (*text == ')');
        angle += round ? 0 : (*text == '<' && text[-1] != ')') - (*text == '>');
        text += piece(text);
    } while (*text && (round > 0 || angle > 0));
    return text;
}

void name_without_templates(char *to, size_t size, const char *name, const char *filler)
{
    size_t used = 0;
    *to = '\0';
    for (const char *text = name; *text && used < size;) {
        bool opens = *text == '<' && text > name;
        int length = (int)(opens ? strlen(filler) : piece(text));
        used += (size_t)snprintf(to + used, size - used, "%.*s", length, opens ? filler : text);
        text = opens ? after_brackets(text) : text + length;
    }
}

const char *name_proper(const char *name, size_t *length)
{
    const char *start = name, *text = name;
    while (*text) {
        bool opens = (*text == '(' || *text == '<') && piece(text) == 1 && text > name;
        if (opens && *text == '(' && text > start) /* and not those of a decltype */
            break;
        if (*text == ' ')
            start = text + 1;
        text = opens ? after_brackets(text) : text + piece(text);
    }
    *length = (size_t)(text - start);
    return start;
}
