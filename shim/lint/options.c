#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These change types or predefined macros, and so which code is compiled. */
static const char *const passed[] = {
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
};

/* These only steer code generation and warnings, which the checker has to set for itself. */
static const char *const without_effect[] = {
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-g",
    "-w",
    "-Werror",
};

static bool is_among(const char *word, const char *const *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, table[i]) == 0)
            return true;
    return false;
}

char *options_plain_path(const char *path)
{
    return format("%s%s", *path == '-' || *path == '@' ? "./" : "", path);
}

static void add_include(const char *base, const char *folder, struct list *arguments)
{
    list_push(arguments, format("-I"));
    list_push(arguments,
              base && *folder != '/' ? format("%s/%s", base, folder) : options_plain_path(folder));
}

/* `cwd` is what relative folders start from, or NULL for our own working directory. */
static bool translate(const char *source, const struct list *words, const char *cwd,
                      struct list *arguments)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (starts_with(word, "-D") || starts_with(word, "-I")) {
            const char *value = word + 2;
            if (!*value && i + 1 < words->count)
                value = words->items[++i];
            if (word[1] == 'I' && *value) {
                add_include(cwd, value, arguments);
            } else if (isalpha((unsigned char)*value) || *value == '_') {
                list_push(arguments, format("-D%s", value));
            } else {
                complain("%s: build option %.2s needs a %s, not '%s'", source, word,
                         word[1] == 'I' ? "folder" : "macro name", value);
                return false;
            }
        } else if (starts_with(word, "-cl-std=") || is_among(word, passed, COUNT(passed))) {
            list_push(arguments, format("%s", word));
        } else if (!is_among(word, without_effect, COUNT(without_effect))) {
            complain("%s: ignoring '%s', which is not an OpenCL build option", source, word);
        }
    }
    return true;
}

/* Cuts `text` into words in place. Double quotes keep spaces in a word, and \" is a quote. */
static bool split(char *text, struct list *words)
{
    bool quoted = false;
    for (char *in = text; *in;) {
        if (isspace((unsigned char)*in)) {
            in++;
            continue;
        }
        char *out = in;
        list_push(words, out);
        for (; *in && (quoted || !isspace((unsigned char)*in)); in++) {
            if (*in == '"') {
                quoted = !quoted;
                continue;
            }
            if (in[0] == '\\' && in[1] == '"')
                in++;
            *out++ = *in;
        }
        if (*in)
            in++;
        *out = '\0';
    }
    return !quoted;
}

static char *side_path(const char *source, const char *suffix)
{
    size_t stem = strlen(source) - (ends_with(source, ".cl") ? strlen(".cl") : 0);
    return format("%.*s%s", (int)stem, source, suffix);
}

/* Leaves `*text` NULL if the file is absent or empty, which is no failure. */
static bool read_side_file(const char *source, const char *suffix, char **text)
{
    char *path = side_path(source, suffix);
    FILE *file = fopen(path, "re");
    size_t size = 0;
    if (file && getdelim(text, &size, '\0', file) < 0) {
        free(*text);
        *text = NULL;
    }
    bool ok = file ? !ferror(file) : errno == ENOENT;
    if (!ok)
        complain("%s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(path);
    return ok;
}

/* A driver defines __OPENCL_VERSION__ and clang does not. Take a device of the language's age. */
static void define_device_version(struct list *arguments)
{
    int version = 120;
    LIST_EACH (const char *, argument, *arguments) {
        if (starts_with(argument, "-D__OPENCL_VERSION__"))
            return;
        if (starts_with(argument, "-cl-std="))
            version = ends_with(argument, "3.0") ? 300 : ends_with(argument, "2.0") ? 200 : 120;
    }
    list_push(arguments, format("-D__OPENCL_VERSION__=%d", version));
}

bool options_collect(const char *source, const struct list *given, struct list *arguments)
{
    char *headers = side_path(source, ".headers");
    if (access(headers, F_OK) == 0)
        add_include(NULL, headers, arguments);
    free(headers);

    char *saved = NULL, *cwd = NULL;
    struct list words = {0};
    bool ok = read_side_file(source, ".options", &saved) && read_side_file(source, ".cwd", &cwd);
    if (ok && saved && !split(saved, &words)) {
        complain("%s: the saved build options have a quote that is never closed", source);
        ok = false;
    }
    ok = ok && translate(source, &words, cwd, arguments) &&
         translate(source, given, NULL, arguments);
    /* Drivers also look for headers in the program's working directory. */
    if (cwd)
        add_include(NULL, cwd, arguments);
    define_device_version(arguments);

    list_free(&words);
    free(saved);
    free(cwd);
    return ok;
}
