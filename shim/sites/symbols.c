/* Functions, files and lines, from libdw. */
#include <stdlib.h>

#include "sites/libdw.h"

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

static const char *symbol_of(struct symbols *dw, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    return dw->dwarf_formstring(dw->dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
}

static bool walk_inlined(struct symbols *dw, Dwarf_Die *unit, uint64_t pc, struct place *place,
                         symbols_visitor visit, void *data)
{
    void *line = dw->dwarf_getsrc_die(unit, pc);
    if (!line)
        return false;
    SET(place->file, dw->dwarf_linesrc(line, NULL, NULL));
    dw->dwarf_lineno(line, &place->line);

    /* The first call finds the innermost scope. The second lists the callers it was inlined in. */
    Dwarf_Die *lexical = NULL, *scopes = NULL;
    int count =
        dw->dwarf_getscopes(unit, pc, &lexical) > 0 ? dw->dwarf_getscopes_die(lexical, &scopes) : 0;
    bool stopped = false;
    for (int i = 0; i < count && dw->dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dw->dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        struct place inner = *place;
        inner.symbol = symbol_of(dw, &scopes[i]);
        stopped = visit(&inner, dw->dwarf_diename(&scopes[i]), data);
        if (stopped)
            break;
        step_out(dw, unit, &scopes[i], place);
    }
    free(lexical);
    free(scopes);
    return stopped;
}

bool symbols_walk(struct symbols *dw, const void *address, struct place *place,
                  symbols_visitor visit, void *data)
{
    NO_CANCELLATION;
    uint64_t pc = (uintptr_t)address, bias;
    void *module = dw ? dw->dwfl_addrmodule(dw->session, pc) : NULL;
    if (module) {
        place->symbol = dw->dwfl_module_addrname(module, pc);
        SET(place->function, place->symbol);
        /* Unit by unit, because clang writes no .debug_aranges for a direct lookup. */
        Dwarf_Die *unit = dw->dwfl_module_nextcu(module, NULL, &bias);
        while (unit && dw->dwarf_haspc(unit, pc - bias) <= 0)
            unit = dw->dwfl_module_nextcu(module, unit, &bias);
        if (unit && walk_inlined(dw, unit, pc - bias, place, visit, data))
            return true;
    }
    return visit(place, NULL, data);
}
