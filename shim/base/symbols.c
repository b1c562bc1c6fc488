/* Functions, files and lines, from elfutils' libdw where it is installed. It is loaded for the
 * first report, and declared here so that building the library does not need it. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/module.h"
#include "base/site.h"

#define STACK_NEEDED (384 << 10)

enum {
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subprogram = 0x2e,
    DW_AT_call_file = 0x58,
    DW_AT_call_line = 0x59,
};

typedef struct {
    void *address, *unit, *abbreviation;
    long padding;
} Dwarf_Die;

typedef struct {
    unsigned code, form;
    void *value, *unit;
} Dwarf_Attribute;

typedef struct {
    void *find_elf, *find_debuginfo, *section_address;
    char **debuginfo_path;
} Dwfl_Callbacks;

#define LIBDW(X)                                                                                   \
    X(void *, dwfl_begin, (const Dwfl_Callbacks *))                                                \
    X(void, dwfl_end, (void *))                                                                    \
    X(int, dwfl_linux_proc_report, (void *, pid_t))                                                \
    X(int, dwfl_report_end, (void *, void *, void *))                                              \
    X(void *, dwfl_addrmodule, (void *, uint64_t))                                                 \
    X(const char *, dwfl_module_addrname, (void *, uint64_t))                                      \
    X(Dwarf_Die *, dwfl_module_nextcu, (void *, Dwarf_Die *, uint64_t *))                          \
    X(int, dwarf_haspc, (Dwarf_Die *, uint64_t))                                                   \
    X(void *, dwarf_getsrc_die, (Dwarf_Die *, uint64_t))                                           \
    X(const char *, dwarf_linesrc, (void *, uint64_t *, uint64_t *))                               \
    X(int, dwarf_lineno, (void *, int *))                                                          \
    X(int, dwarf_getscopes, (Dwarf_Die *, uint64_t, Dwarf_Die **))                                 \
    X(int, dwarf_getscopes_die, (Dwarf_Die *, Dwarf_Die **))                                       \
    X(int, dwarf_tag, (Dwarf_Die *))                                                               \
    X(const char *, dwarf_diename, (Dwarf_Die *))                                                  \
    X(Dwarf_Attribute *, dwarf_attr, (Dwarf_Die *, unsigned, Dwarf_Attribute *))                   \
    X(int, dwarf_formudata, (Dwarf_Attribute *, uint64_t *))                                       \
    X(int, dwarf_getsrcfiles, (Dwarf_Die *, void **, size_t *))                                    \
    X(const char *, dwarf_filesrc, (void *, size_t, uint64_t *, uint64_t *))

struct symbols {
#define FIELD(type, name, params) type(*name) params;
    LIBDW(FIELD)
    Dwfl_Callbacks callbacks;
    void *session;
};

/* libdw keeps big tables on the stack, and this may be a small thread or a fibre of the program's.
 */
static bool stack_has_room(void)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left <= size && left >= STACK_NEEDED;
}

struct symbols *symbols_open(void)
{
    void *library = stack_has_room() ? dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL) : NULL;
    struct symbols *dw = library ? calloc(1, sizeof *dw) : NULL;
    bool whole = dw;
#define BIND(type, name, params)                                                                   \
    whole = whole && (dw->name = (type(*) params)real_dlsym(library, #name));
    LIBDW(BIND)
    if (whole) {
        dw->callbacks.find_elf = real_dlsym(library, "dwfl_linux_proc_find_elf");
        dw->callbacks.find_debuginfo = real_dlsym(library, "dwfl_build_id_find_debuginfo");
        dw->session = dw->dwfl_begin(&dw->callbacks);
    }
    dlerror();
    if (!whole || !dw->session) {
        free(dw);
        return NULL;
    }
    dw->dwfl_linux_proc_report(dw->session, getpid());
    dw->dwfl_report_end(dw->session, NULL, NULL);
    return dw;
}

void symbols_close(struct symbols *dw)
{
    if (dw)
        dw->dwfl_end(dw->session);
    free(dw);
}

#define SET(field, text)                                                                           \
    do {                                                                                           \
        const char *value = text;                                                                  \
        if (value)                                                                                 \
            snprintf(field, sizeof field, "%s", value);                                            \
    } while (0)

/* Moves the place from inside an inlined function to where that was called. */
static void step_out(struct symbols *dw, Dwarf_Die *unit, Dwarf_Die *inlined, struct place *place)
{
    Dwarf_Attribute attribute;
    uint64_t file, line;
    void *files;
    if (dw->dwarf_formudata(dw->dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dw->dwarf_formudata(dw->dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dw->dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        SET(place->file, dw->dwarf_filesrc(files, (size_t)file, NULL, NULL));
        place->line = (int)line;
    }
}

static void find_in_unit(struct symbols *dw, Dwarf_Die *unit, uint64_t pc, struct place *place,
                         bool (*skip)(const struct place *))
{
    void *line = dw->dwarf_getsrc_die(unit, pc);
    if (!line)
        return;
    SET(place->file, dw->dwarf_linesrc(line, NULL, NULL));
    dw->dwarf_lineno(line, &place->line);

    /* The first call finds the innermost scope. The second lists the callers it was inlined in. */
    Dwarf_Die *lexical = NULL, *scopes = NULL;
    int count =
        dw->dwarf_getscopes(unit, pc, &lexical) > 0 ? dw->dwarf_getscopes_die(lexical, &scopes) : 0;
    for (int i = 0; i < count && dw->dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dw->dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        if (!skip(place)) {
            SET(place->function, dw->dwarf_diename(&scopes[i]));
            break;
        }
        step_out(dw, unit, &scopes[i], place);
    }
    free(lexical);
    free(scopes);
}

bool symbols_find(struct symbols *dw, const void *address, struct place *place,
                  bool (*skip)(const struct place *))
{
    uint64_t pc = (uintptr_t)address, bias;
    void *module = dw ? dw->dwfl_addrmodule(dw->session, pc) : NULL;
    if (module) {
        SET(place->function, dw->dwfl_module_addrname(module, pc));
        /* Unit by unit, because clang writes no .debug_aranges for a direct lookup. */
        for (Dwarf_Die *unit = NULL; (unit = dw->dwfl_module_nextcu(module, unit, &bias));) {
            if (dw->dwarf_haspc(unit, pc - bias) > 0) {
                find_in_unit(dw, unit, pc - bias, place, skip);
                break;
            }
        }
    }
    return !skip(place);
}
