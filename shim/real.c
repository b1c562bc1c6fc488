/* Finds the loader's functions. */
#include "real.h"

#include <link.h>

#include "life.h"
#include "log.h"

atomic_bool real_layered;

/* Every slot starts as a stub that binds its table and tries again. */
#define STUB(table, type, name, params, args, failure)                                             \
    static type CL_API_CALL table##_##name params                                                  \
    {                                                                                              \
        real_bind(NULL);                                                                           \
        if (table.name != table##_##name)                                                          \
            return table.name args;                                                                \
        log_warn_once("%s was called, but no loaded OpenCL library provides it", #name);           \
        return failure;                                                                            \
    }
#define CALL(type, name, way, params, args, failure)                                               \
    STUB(real, type, name, params, args, failure)                                                  \
    STUB(loader, type, name, params, args, failure)
#include "api_table.h"

union api real = {{
#define CALL(type, name, ...) real_##name,
#include "api_table.h"
}};

union api loader = {{
#define CALL(type, name, ...) loader_##name,
#include "api_table.h"
}};

bool real_provides(const union api *table, enum api_call call)
{
    return !module_is_ours((const void *)table->slot[call]);
}

struct search {
    unsigned skip;
    const void *found;
};

static int nth_module(struct dl_phdr_info *info, UNUSED size_t size, void *data)
{
    struct search *search = data;
    search->found = info->dlpi_phdr;
    return search->skip-- == 0;
}

/* Modules are tested between walks: dlopen from inside dl_iterate_phdr can deadlock. */
static const void *find_loader(bool named)
{
    for (unsigned index = 0;; index++) {
        struct search search = {.skip = index};
        if (!dl_iterate_phdr(nth_module, &search))
            return NULL;
        if (module_is_named_loader(search.found) == named && module_is_loader(search.found))
            return search.found;
    }
}

/* Threads that race here store the same addresses. */
bool real_bind(const void *hint)
{
    static atomic_bool bound;
    if (bound)
        return true;
    KEEP_ERRNO;
    life_start();

    /* RTLD_NEXT comes first, so that later preloads keep their place. It does not see a loader
     * that arrived under RTLD_LOCAL, as in Python. */
    const void *module = real_dlsym(RTLD_NEXT, "clGetPlatformIDs");
    if (!module_is_loader(module))
        module = hint;
    if (!module)
        module = find_loader(true);
    if (!module)
        module = find_loader(false);
    module_pin(module);

    for (enum api_call call = 0; module && call < API_CALLS; call++) {
        if (api_rows[call].way == BY_ADDRESS)
            continue;
        void *function = real_dlsym(RTLD_NEXT, api_rows[call].name);
        if (!function)
            function = module_lookup(module, api_rows[call].name);
        if (!function || module_is_ours(function))
            continue;
        loader.slot[call] = (api_function)function;
        if (!real_provides(&real, call))
            real.slot[call] = (api_function)function;
    }
    dlerror();
    if (module)
        bound = true;
    return bound;
}
