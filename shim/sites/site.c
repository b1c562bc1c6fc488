/* Turns a call site into named frames, and tells which of them are the program's own. */
#include "sites/site.h"

#include <sys/auxv.h>

#include "os/module.h"
#include "sites/linker.h"
#include "sites/names.h"
#include "sites/stack.h"

#define COPY(field, text) snprintf(field, sizeof field, "%s", text)
#define LONGEST_SHOWN 120

struct walk {
    struct symbols *symbols;
    site_visitor visit;
    void *data;
    bool under_python; /* Python frames follow the native ones */
    bool foreign;      /* the present module is not the program's own */
    bool past_own;     /* one of the program's own frames has been visited */
};

/* Header-only wrappers of OpenCL: the line to fix is the one that calls them. */
static bool is_wrapper(const struct place *place)
{
    static const char *const files[] = {"/opencl.hpp", "/cl2.hpp", "/cl.hpp", "/boost/compute/"};
    static const char *const functions[] = {"_ZN2cl", "_ZNK2cl", "_ZN5boost7compute",
                                            "_ZNK5boost7compute"};
    for (size_t i = 0; i < COUNT(files); i++)
        if (strstr(place->file, files[i]))
            return true;
    for (size_t i = 0; i < COUNT(functions); i++)
        if (strncmp(place->function, functions[i], strlen(functions[i])) == 0)
            return true;
    return false;
}

/* An inlined function goes by the short name that its debug information has. */
static void name_function(struct place *place, const char *inlined)
{
    if (!inlined && !place->symbol)
        place->symbol = place->function;
    place->full_name = place->symbol ? name_demangle(place->symbol) : NULL;
    place->shortened = !inlined && place->full_name && strlen(place->full_name) > LONGEST_SHOWN;
    if (place->symbol == place->function)
        place->symbol = NULL;
    if (place->shortened)
        name_without_templates(place->function, sizeof place->function, place->full_name, "<...>");
    else if (inlined || place->full_name)
        COPY(place->function, inlined ? inlined : place->full_name);
}

struct exported {
    const void *address;
    char name[sizeof(struct place){0}.function];
};

static void find_exported_name(void *data)
{
    struct exported *exported = data;
    Dl_info info;
    if (dladdr(exported->address, &info) && info.dli_sname)
        COPY(exported->name, info.dli_sname);
}

/* Fills in what can be known without libdw. Returns false if no module holds the address. */
static bool locate(struct symbols *symbols, const void *address, struct place *place)
{
    *place = (struct place){0};
    struct module module;
    if (!module_find(address, &module))
        return false;
    COPY(place->module, *module.path ? module.path : program_invocation_name);
    place->offset = (uintptr_t)address - module.bias;
    struct exported exported = {.address = address};
    if (!symbols && linker_ask(find_exported_name, &exported, sizeof exported))
        COPY(place->function, exported.name);
    return true;
}

/* The frames that start a process or a thread say nothing, and libc's are slow to resolve. */
static bool is_start_up(const void *address)
{
    const char *name = module_name(address);
    return (uintptr_t)address - getauxval(AT_ENTRY) < 64 || strstr(name, "libc.so") == name ||
           strstr(name, "libpthread.so") == name;
}

static bool visit_native(struct place *outer, const char *inlined, void *data)
{
    struct walk *walk = data;
    struct place place = *outer;
    name_function(&place, inlined);
    place.has_methods = is_wrapper(outer) || strstr(place.module, "/pyopencl/_cl.");

    /* Under Python, native code with no source line is some package's and not the user's. */
    bool own = !walk->foreign && !place.has_methods &&
               !(walk->under_python && (!place.line || python_is_binding(place.module)));
    walk->past_own |= own;
    return walk->visit(&place, own, walk->data);
}

static bool walk_native(struct walk *walk, const void *return_address)
{
    const char *address = (const char *)return_address - 1; /* inside the call instruction */
    struct place place;
    if ((walk->past_own && is_start_up(address)) || !locate(walk->symbols, address, &place))
        return false;
    walk->foreign = module_is_ours(address) || module_is_named_loader(address);
    return symbols_walk(walk->symbols, address, &place, visit_native, walk);
}

static bool walk_python(struct walk *walk, const struct python_frame *frame)
{
    struct place place = {.line = frame->line, .python = true};
    COPY(place.module, *frame->module ? frame->module : frame->file);
    COPY(place.function, frame->function);
    COPY(place.file, frame->file);
    return walk->visit(&place, !frame->in_binding, walk->data);
}

bool site_walk(struct symbols *symbols, call_site site, site_visitor visit, void *data)
{
    const struct stack alone = {.frames = {site}};
    const struct stack *stack = stack_of(site) ? stack_of(site) : &alone;
    struct walk walk = {symbols, visit, data, .under_python = stack->python};
    for (int i = 0; i < STACK_DEPTH && stack->frames[i]; i++)
        if (walk_native(&walk, stack->frames[i]))
            return true;
    for (const struct python_frame *frame = stack->python; frame; frame = frame->caller)
        if (walk_python(&walk, frame))
            return true;
    return false;
}

/* Until the program's own frame comes, this keeps the first Python frame, or else the outermost of
 * those that were inlined at the first address. */
static bool take_first_own(const struct place *place, bool own, void *data)
{
    struct place *taken = data;
    bool same_address = place->offset == taken->offset && !strcmp(place->module, taken->module);
    if (own || !*taken->module || (!taken->python && (place->python || same_address)))
        *taken = *place;
    return own;
}

void site_resolve(struct symbols *symbols, call_site site, struct place *place)
{
    *place = (struct place){0};
    site_walk(symbols, site, take_first_own, place);
}
