/* Captures call sites cheaply, and resolves them only for a report. */
#include "base/site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <execinfo.h>
#endif

#include "base/lock.h"
#include "base/module.h"
#include "base/table.h"

#define DEPTH 10
#define OWN_FRAMES 8 /* room for those of ours above the caller's */

struct stack {
    const void *frames[DEPTH]; /* ends at the first NULL */
    UT_hash_handle hh;
};

static struct stack *stacks;

void site_start(void)
{
}

call_site site_unwind(UNUSED struct symbols *symbols, const struct anchor *anchor)
{
    return anchor->return_address;
}

call_site site_capture_stack(const void *caller)
{
    KEEP_ERRNO;
    const void *frames[DEPTH] = {caller};
#ifdef __GLIBC__
    void *all[OWN_FRAMES + DEPTH];
    int count = backtrace(all, COUNT(all)), first = 0;
    while (first < count && all[first] != caller)
        first++;
    for (int i = 0; i < DEPTH && first + i < count; i++)
        frames[i] = all[first + i];
#endif

    struct stack *stack;
    lock();
    HASH_FIND(hh, stacks, frames, sizeof frames, stack);
    if (!stack && (stack = calloc(1, sizeof *stack))) {
        memcpy(stack->frames, frames, sizeof frames);
        HASH_ADD(hh, stacks, frames, sizeof frames, stack);
        if (!HASH_ADDED(stack)) {
            free(stack);
            stack = NULL;
        }
    }
    unlock();
    return stack;
}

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

/* Returns whether the place is the program's own. */
static bool resolve(struct symbols *symbols, const void *return_address, struct place *place)
{
    *place = (struct place){0};
    const char *address = (const char *)return_address - 1; /* inside the call instruction */
    Dl_info info;
    void *map = NULL;
#ifdef __GLIBC__
    if (!return_address || !dladdr1(address, &info, &map, RTLD_DL_LINKMAP))
        return false;
#else
    if (!return_address || !dladdr(address, &info))
        return false;
#endif
    /* A link map starts with the load bias. Without it, the offset is what addr2line takes. */
    place->offset = (uintptr_t)address - (map ? *(uintptr_t *)map : (uintptr_t)info.dli_fbase);
    snprintf(place->module, sizeof place->module, "%s", info.dli_fname);
    snprintf(place->function, sizeof place->function, "%s", info.dli_sname ? info.dli_sname : "");
    return symbols_find(symbols, address, place, is_wrapper) && !module_is_ours(address) &&
           !module_is_named_loader(address);
}

/* C++ programs have a demangler loaded already. */
static void demangle(struct place *place)
{
    if (strncmp(place->function, "_Z", 2) != 0)
        return;
    char *(*cxa_demangle)(const char *, char *, size_t *, int *) =
        (char *(*)(const char *, char *, size_t *, int *))real_dlsym(RTLD_DEFAULT,
                                                                     "__cxa_demangle");
    char *name = cxa_demangle ? cxa_demangle(place->function, NULL, NULL, NULL) : NULL;
    if (name)
        snprintf(place->function, sizeof place->function, "%s", name);
    free(name);
    dlerror();
}

void site_resolve(struct symbols *symbols, call_site site, struct place *place)
{
    const struct stack *stack = module_of(site) ? NULL : site;
    bool own = false;
    for (int i = 0; stack && !own && i < DEPTH && stack->frames[i]; i++)
        own = resolve(symbols, stack->frames[i], place);
    if (!own)
        resolve(symbols, stack ? stack->frames[0] : site, place);
    demangle(place);
}

void place_text(struct message *message, const struct place *place)
{
    if (!*place->module) {
        message_text(message, "an unknown place");
        return;
    }
    if (place->line)
        message_text(message, "%s:%d%s", place->file, place->line, *place->function ? " in " : " ");
    message_text(message, "%s%s(%s+0x%" PRIxPTR ")", place->function, *place->function ? " " : "",
                 file_name(place->module), place->offset);
}

void place_json(struct message *message, const char *key, const struct place *place)
{
    if (!*place->module)
        return;
    message_open(message, key, '{');
    message_string(message, "module", place->module);
    message_number(message, "offset", place->offset);
    message_string(message, "function", *place->function ? place->function : NULL);
    if (place->line) {
        message_string(message, "file", place->file);
        message_number(message, "line", (uint64_t)place->line);
    }
    message_close(message, '}');
}
