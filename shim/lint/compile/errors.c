#include "compile/errors.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* How clang's versions say that a name is missing. The name follows in quotes. */
static const char *const missing[] = {
    "use of undeclared identifier '",
    "implicit declaration of function '",
    "call to undeclared function '",
    "unknown type name '",
};

/* The names of extensions. The patterns see a name with a _ at each end. */
static const char *const vendors[] = {
    "*_amd_*",       "*_amdgcn_*",  "*_apple_*",     "*_arm_*",       "*_img_*",
    "*_intel_*",     "*_khr_*",     "*_mali_*",      "*_mtk_*",       "*_nv_*",
    "*_nvvm_*",      "*_qcom_*",    "*_viv_*",       "_bit_reverse_", "_bitfield_*",
    "_dot_4x8*",     "_dot_acc_*",  "*_sub_group_*", "___builtin_*",  "*_CLK_*QCOM_",
    "*_CLK_*INTEL_", "*_CLK_*ARM_", "*_CLK_*IMG_",   "*_CLK_*AMD_",   "_QCOM_CLK_*",
};

/* Qualcomm has vectors of 32 of these. */
static const char *const elements[] = {"char", "uchar", "short", "ushort",
                                       "int",  "uint",  "half",  "float"};

/* A vendor's function returns an int, which converts to any number or vector, unless its name says
 * more. The first match counts. */
static const struct {
    const char *name, *type;
} results[] = {
    {"*read_imagef*", "float4"},      {"*read_imageh*", "half4"},    {"*read_imagei*", "int4"},
    {"*read_imageui*", "uint4"},      {"*_imagef*", "float4"},       {"*shuffle*", "__typeof__(a)"},
    {"*broadcast*", "__typeof__(a)"}, {"*reduce*", "__typeof__(a)"}, {"*scan*", "__typeof__(a)"},
    {"*rotate*", "__typeof__(a)"},
};

/* What follows "error: " on the next line that has it, or NULL. */
static const char *next_error(const char *text)
{
    static const char mark[] = "error: ";
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : NULL;
}

size_t errors_count(const char *errors)
{
    size_t count = 0;
    while ((errors = next_error(errors)))
        count++;
    return count;
}

static char *quoted_name(const char *error)
{
    const char *name = error + strcspn(error, "'") + 1;
    return format("%.*s", (int)strcspn(name, "'\n"), name);
}

/* The name that an error misses, as a new string, or NULL. */
static char *missing_name(const char *error)
{
    for (size_t i = 0; i < COUNT(missing); i++)
        if (starts_with(error, missing[i]))
            return quoted_name(error);
    return NULL;
}

/* The element of a type such as float32, or NULL. */
static const char *element_of(const char *name)
{
    for (size_t i = 0; i < COUNT(elements); i++)
        if (starts_with(name, elements[i]) && strcmp(name + strlen(elements[i]), "32") == 0)
            return elements[i];
    return NULL;
}

static bool is_vendors(const char *name)
{
    char *padded = format("_%s_", name);
    bool found = element_of(name);
    for (size_t i = 0; i < COUNT(vendors) && !found; i++)
        found = fnmatch(vendors[i], padded, 0) == 0;
    free(padded);
    return found;
}

/* Appends each vendor's name that is missing, once. */
static void find_vendors(const char *errors, struct list *names)
{
    while ((errors = next_error(errors))) {
        /* Some drivers let atomic_add and its like take 64 bits, as only atom_add should. */
        bool is_wide = starts_with(errors, "call to 'atomic_");
        char *name = is_wide ? quoted_name(errors) : missing_name(errors);
        bool is_new = is_wide || (name && is_vendors(name));
        LIST_EACH (const char *, earlier, *names)
            is_new = is_new && strcmp(earlier, name) != 0;
        if (is_new)
            list_push(names, name);
        else
            free(name);
    }
}

bool errors_want_vendor(const char *errors)
{
    struct list names = {0};
    find_vendors(errors, &names);
    bool any = names.count > 0;
    list_free_with_items(&names);
    return any;
}

/* A macro for the name. A function is declared where it is called, to take any arguments after one
 * of ours. */
static char *declaration(const char *name)
{
    if (isupper((unsigned char)*name))
        return format("-D%s", name);
    if (starts_with(name, "atomic_"))
        return format("-D%s=atom_%s", name, name + strlen("atomic_"));
    if (element_of(name))
        return format("-D%s=__typeof__(%s __attribute__((ext_vector_type(32))))", name,
                      element_of(name));
    const char *type = NULL;
    for (size_t i = 0; i < COUNT(results) && !type; i++)
        if (fnmatch(results[i].name, name, 0) == 0)
            type = results[i].type;
    return format("-D%s(%s...)=({"
                  " _Pragma(\"OPENCL EXTENSION __cl_clang_variadic_functions : enable\")"
                  " __attribute__((overloadable)) int %s(int, ...);"
                  " (%s)%s(0%s __VA_OPT__(,) __VA_ARGS__); })",
                  name, type ? "a, " : "", name, type ? type : "int", name, type ? ", a" : "");
}

void errors_declare_vendors(const char *errors, struct list *options)
{
    struct list names = {0};
    find_vendors(errors, &names);
    LIST_EACH (const char *, name, names) {
        list_push(options, declaration(name));
        /* Its elements go on from .sf to .sv. Take them for the first 16 again, under names that
         * also do for a variable. */
        for (int i = 0; i < 16 && element_of(name); i++)
            list_push(options, format("-Ds%c=S%X", 'g' + i, i));
    }
    list_free_with_items(&names);
}

/* Whether the file is meant to be included in a host's source, as a string. */
static bool is_string(const char *text)
{
    static const char *const openings[] = {"\"", "STRINGIFY", "MSTRINGIFY", "const char",
                                           "static const char"};
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0')
        for (size_t i = 0; i < COUNT(openings); i++)
            if (starts_with(line, openings[i]))
                return true;
    return false;
}

static char *remedy(const struct unit *unit, const char *error)
{
    static const struct {
        const char *error, *remedy;
    } known[] = {
        {"*file not found*", "name the header's folder with -- -IFOLDER, or use --kernel-dir"},
        {"*outermost scope*", "OpenCL allows a local variable only at the top of a kernel, "
                              "though some drivers do not mind; move it there"},
        {"*encoding is not supported*", "save it as UTF-8"},
        {"*asm*", "it has a device's inline assembly; switch that off with -- -DNAME if it can be"},
        {"unknown type name 'R'", "it includes a raw string; name that file with -include FILE"},
        {"*-cl-std*", "-cl-std= takes CL1.1, CL1.2, CL2.0 or CL3.0"},
    };
    if (is_string(unit->text))
        return format("the kernel seems to be inside a C string; run its program with clautoflush "
                      "--kernel-dir=FOLDER, and check that folder");
    for (size_t i = 0; i < COUNT(known); i++)
        if (fnmatch(known[i].error, error, 0) == 0)
            return format("%s", known[i].remedy);
    char *name = missing_name(error);
    char *text = name ? format("if its host defines %s, give it with -- -D%s=... or -include FILE, "
                               "or use --kernel-dir",
                               name, name)
                      : format("give its host's build options after --, or use --kernel-dir");
    free(name);
    return text;
}

void errors_explain(const struct unit *unit, const char *errors, bool needs_version_2)
{
    const char *error = next_error(errors), *line = error ? error : errors;
    while (line > errors && line[-1] != '\n')
        line--;
    char *first = format("%.*s", (int)strcspn(line, "\n"), line);
    char *advice = remedy(unit, error ? first + (error - line) : first);
    fprintf(stderr, "%s\n", first);
    complain("%s: not checked: %s%s", unit->source,
             needs_version_2 ? "it seems to need -- -cl-std=CL2.0; and " : "", advice);
    free(advice);
    free(first);
}
