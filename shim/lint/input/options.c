#include "input/options.h"

#include "input/files.h"

#include <ctype.h>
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

static void add_path(const char *option, const char *base, const char *path, struct list *arguments)
{
    list_push(arguments, format("%s", option));
    list_push(arguments,
              base && *path != '/' ? format("%s/%s", base, path) : options_plain_path(path));
}

static bool add_header(const char *source, const char *cwd, const char *path,
                       struct list *arguments)
{
    if (!path) {
        complain("%s: build option -include needs a file", source);
        return false;
    }
    add_path("-include", cwd, path, arguments);
    return true;
}

bool options_translate(const char *source, const struct list *words, const char *cwd,
                       struct list *arguments)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (starts_with(word, "-D") || starts_with(word, "-I")) {
            const char *value = word + 2;
            if (!*value && i + 1 < words->count)
                value = words->items[++i];
            if (word[1] == 'I' && *value) {
                add_path("-I", cwd, value, arguments);
            } else if (isalpha((unsigned char)*value) || *value == '_') {
                list_push(arguments, format("-D%s", value));
            } else {
                complain("%s: build option %.2s needs a %s, not '%s'", source, word,
                         word[1] == 'I' ? "folder" : "macro name", value);
                return false;
            }
        } else if (strcmp(word, "-include") == 0) {
            if (!add_header(source, cwd, ++i < words->count ? words->items[i] : NULL, arguments))
                return false;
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

const char *options_version(const struct list *arguments)
{
    const char *version = NULL;
    LIST_EACH (const char *, argument, *arguments)
        if (starts_with(argument, "-cl-std="))
            version = argument;
    return version;
}

void options_define_device(struct list *arguments)
{
    LIST_EACH (const char *, argument, *arguments)
        if (starts_with(argument, "-D__OPENCL_VERSION__"))
            return;
    const char *language = options_version(arguments);
    int version = !language                    ? 120
                  : ends_with(language, "3.0") ? 300
                  : ends_with(language, "2.0") ? 200
                                               : 120;
    list_push(arguments, format("-D__OPENCL_VERSION__=%d", version));
}

bool options_collect(const char *source, const struct list *given, struct list *arguments)
{
    char *headers = side_path(source, ".headers");
    if (access(headers, F_OK) == 0)
        add_path("-I", NULL, headers, arguments);
    free(headers);

    char *saved = NULL, *cwd = NULL;
    struct list words = {0};
    bool ok = read_side_file(source, ".options", &saved) && read_side_file(source, ".cwd", &cwd);
    if (ok && saved && !split(saved, &words)) {
        complain("%s: the saved build options have a quote that is never closed", source);
        ok = false;
    }
    ok = ok && options_translate(source, &words, cwd, arguments);
    LIST_EACH (const char *, argument, *given)
        list_push(arguments, format("%s", argument));
    /* Drivers also look for headers in the program's working directory. */
    if (cwd)
        add_path("-I", NULL, cwd, arguments);

    list_free(&words);
    free(saved);
    free(cwd);
    return ok;
}
