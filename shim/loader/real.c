/* Finds the loader's functions. */
#include "loader/real.h"

#include <link.h>

#include "base/log.h"

atomic_bool real_by_layer, real_by_dlsym;
static _Atomic(const void *) bound; /* an address in the loader */

/* Every slot starts as a stub that binds its table and tries again. */
#define STUB(table, type, name, params, args, failure)                                             \
    static type CL_API_CALL table##_##name params                                                  \
    {                                                                                              \
        real_bind(NULL);                                                                           \
        if (table.name != table##_##name)                                                          \
            return table.name args;                                                                \
        if (API_##name != API_clGetPlatformIDs) /* which is how programs look for OpenCL */        \
            log_warn_once("%s was called, but no loaded OpenCL library provides it", #name);       \
        return failure;                                                                            \
    }
#define CALL(type, name, linkage, kind, params, args, failure)                                     \
    STUB(real, type, name, params, args, failure)                                                  \
    STUB(loader, type, name, params, args, failure)
#include "loader/api_table.h"

union api real = {{
#define CALL(type, name, ...) real_##name,
#include "loader/api_table.h"
}};

union api loader = {{
#define CALL(type, name, ...) loader_##name,
#include "loader/api_table.h"
}};

bool real_provides(const union api *table, enum api_call call)
{
    return !module_is_ours((const void *)table->slot[call]);
}

bool module_offers_api(const void *address)
{
    return !module_is_ours(address) && module_symbol(address, "clEnqueueNDRangeKernel") &&
           module_symbol(address, "clGetPlatformIDs");
}

bool module_is_driver(const void *address)
{
    return module_symbol(address, "clIcdGetPlatformIDsKHR");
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
        if (module_is_named_loader(search.found) == named && module_offers_api(search.found))
            return search.found;
    }
}

const void *real_named_loader(void)
{
    return find_loader(true);
}

/* Never over what a layer, or a thread that is binding too, has put there. */
static void fill(union api *table, enum api_call call, void *function)
{
    api_function stub = table->slot[call];
    if (module_is_ours((const void *)stub))
        atomic_compare_exchange_strong(&table->slot[call], &stub, (api_function)function);
}

bool real_bind(const void *hint)
{
    if (bound)
        return true;
    KEEP_ERRNO;

    /* RTLD_NEXT comes first, so that later preloads keep their place. It does not see a loader
     * that arrived under RTLD_LOCAL, as in Python. Nor would theirs, so they stay out of calls
     * that did not come by a symbol and would never have reached them. */
    const void *module = real_dlsym(RTLD_NEXT, "clGetPlatformIDs");
    bool global = module_offers_api(module);
    if (!global)
        module = hint;
    if (!module)
        module = find_loader(true);
    if (!module)
        module = find_loader(false);
    module_pin(module);

    for (enum api_call call = 0; module && call < API_CALLS; call++) {
        if (api_rows[call].linkage == BY_ADDRESS)
            continue;
        void *function = global || !hint ? real_dlsym(RTLD_NEXT, api_rows[call].name) : NULL;
        if (!function)
            function = module_lookup(module, api_rows[call].name);
        if (function && !module_is_ours(function)) {
            fill(&loader, call, function);
            fill(&real, call, function);
        }
    }
    dlerror();
    atomic_compare_exchange_strong(&bound, &(const void *){NULL}, module);
    return bound;
}

bool real_is_calling(const void *caller)
{
    return module_is_ours(caller) || module_of(caller) == module_of(bound);
}

bool real_serves(const void *module)
{
    return real_bind(module) && (module_of(module) == module_of(bound) ||
                                 (!module_is_driver(module) && !module_is_driver(bound)));
}
