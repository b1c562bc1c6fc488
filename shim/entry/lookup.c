/* Gives our wrappers to a program that looks OpenCL up in a loader it has opened itself. */
#include "entry/lookup.h"

#include <sys/auxv.h>

#include "base/log.h"
#include "entry/entry.h"
#include "loader/real.h"

#ifdef DLSYM_VERSION

/* A later preload may hook dlsym too. */
EARLY static dlsym_function next_dlsym(void)
{
    static _Atomic dlsym_function found;
    if (!PEEK(found)) {
        dlsym_function next = (dlsym_function)libc_dlsym()(RTLD_NEXT, "dlsym");
        POKE(found, next ? next : libc_dlsym());
    }
    return PEEK(found);
}

/* The global scope holds our export whether or not there is any OpenCL. A plug-in's scope goes on
 * with all that was opened along with it. That cannot be listed, so any loader counts. */
static void *global_lookup(void *handle, const char *name, void *ours, const void *caller)
{
    bool in_program = module_of(caller) == module_of((const void *)getauxval(AT_PHDR));
    if (handle == RTLD_DEFAULT && !in_program &&
        (module_lookup(caller, name) || module_lookup(real_named_loader(), name)))
        return ours;
    return real_dlsym(RTLD_NEXT, name) ? ours : NULL; /* which leaves dlerror set */
}

/* Whatever our wrapper may lead to must get what it asked for, or the call would never end. */
static bool is_below_us(const void *caller, enum api_call call, const void *found)
{
    /* Of the functions that we wrap, this is the one that loaders look up in a driver. */
    if (call == API_clGetExtensionFunctionAddress && module_is_driver(found))
        return true;
    if (module_of(caller) == module_of(found))
        return true;
    /* A tool that defines the function too. It is above us if we go straight to `found`. */
    return module_symbol(caller, api_rows[call].name) &&
           !(real_bind(found) && (const void *)loader.slot[call] == found);
}

static void *lookup_opencl(void *handle, const char *name)
{
    const void *caller = __builtin_return_address(0);
    void *found = next_dlsym()(handle, name);
    if (!found)
        return NULL;
    KEEP_ERRNO;
    if (module_is_ours(found))
        return global_lookup(handle, name, found, caller);

    enum api_call call = api_find(name);
    options_load();
    if (handle == RTLD_DEFAULT || options.mode == MODE_OFF || !module_offers_api(found) ||
        is_below_us(caller, call, found))
        return found;
    if (!real_serves(found)) {
        log_warn_once("%s is not covered: the program already uses another OpenCL library, and "
                      "one of the two is a driver without a loader",
                      module_name(found));
        return found;
    }
    if (!real_provides(&loader, call))
        return found;
    real_by_dlsym = true;
    return (void *)exported_entries.slot[call];
}

EARLY __attribute__((used)) dlsym_function lookup_route(void *handle, const char *name)
{
    if (handle != RTLD_NEXT && name && name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' &&
        name[2] <= 'Z') {
        enum api_call call = api_find(name);
        if (call != API_CALLS && api_rows[call].linkage == EXPORTED)
            return lookup_opencl;
    }
    return next_dlsym();
}

#endif
