/* Gives our entries to a program that looks OpenCL up in a library that it has opened itself. */
#include "entry/lookup.h"

#include <sys/auxv.h>

#include "entry/entry.h"
#include "loader/library.h"
#include "log/log.h"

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
 * with all that was opened along with it. That cannot be listed, so any library counts. */
static void *behind_export(void *handle, const char *name, const void *caller)
{
    bool in_program = module_of(caller) == module_of((const void *)getauxval(AT_PHDR));
    void *function = real_dlsym(RTLD_NEXT, name);
    if (function || handle != RTLD_DEFAULT || in_program)
        return function;
    if ((function = module_lookup(caller, name)) ||
        (function = module_lookup(module_find_api(), name)))
        return function;
    return real_dlsym(RTLD_NEXT, name); /* which leaves dlerror set */
}

/* A library's lookups in itself are not the program's, nor is the one by which a loader begins with
 * a driver. */
static bool is_between_libraries(const void *caller, enum api_call call, const void *found)
{
    return module_of(caller) == module_of(found) ||
           (call == API_clGetExtensionFunctionAddress && module_offers_api(caller));
}

static bool is_exported(enum api_call call)
{
    return call != API_CALLS && api_rows[call].linkage == EXPORTED;
}

static void *lookup_opencl(void *handle, const char *name)
{
    const void *caller = __builtin_return_address(0);
    void *found = next_dlsym()(handle, name);
    if (!found)
        return NULL;
    KEEP_ERRNO;
    options_load();
    if (module_is_ours(found)) {
        void *function = behind_export(handle, name, caller);
        return function && options.mode != MODE_OFF ? found : function;
    }
    enum api_call call = api_find(name);
    bool comes_before_us = handle == RTLD_DEFAULT && is_exported(call);
    if (comes_before_us || options.mode == MODE_OFF || is_between_libraries(caller, call, found))
        return found;
    struct library *library = library_holding(found, call);
    return library ? entry_for_name(name, found, library) : found;
}

/* The default scope begins with the global one. The rest depends on the caller, so it is not for us
 * to search. */
static bool is_ours_to_make(void *handle, const char *name)
{
    KEEP_ERRNO;
    return (api_find(name) != API_CALLS || api_names_command(name)) &&
           (handle != RTLD_DEFAULT || real_dlsym(RTLD_DEFAULT, name));
}

EARLY __attribute__((used)) dlsym_function lookup_route(void *handle, const char *name)
{
    if (handle != RTLD_NEXT && name && name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' &&
        name[2] <= 'Z' && is_ours_to_make(handle, name))
        return lookup_opencl;
    return next_dlsym();
}

#endif
