#include "loader/library.h"

#include <link.h>

#include "os/memory.h"

static struct library *_Atomic libraries;

static bool has_needed_calls(const union api *api)
{
    return api->clGetPlatformInfo && api->clGetDeviceInfo && api->clGetContextInfo &&
           api->clGetCommandQueueInfo && api->clGetEventInfo && api->clFlush &&
           api->clWaitForEvents && api->clRetainEvent && api->clReleaseEvent &&
           api->clReleaseCommandQueue && (api->clEnqueueMarkerWithWaitList || api->clEnqueueMarker);
}

/* Two threads may each add the same functions, which does no harm. */
struct library *library_keep(const union api *api, enum reached reached)
{
    struct library *library;
    for (library = libraries; library; library = library->next)
        if (library->reached == reached && !memcmp(library->api.slot, api->slot, sizeof api->slot))
            return library;
    if (!(library = allocate_lasting(sizeof *library)))
        return NULL;
    *library = (struct library){*api, reached, has_needed_calls(api), .next = libraries};
    while (!atomic_compare_exchange_weak(&libraries, &library->next, library))
        ;
    return library;
}

bool library_is_unpinned_loader(const void *address)
{
    for (const struct library *library = libraries; library; library = library->next)
        if (library->loader && module_of(library->loader) == module_of(address))
            return !library->pinned;
    return false;
}

void api_fill(union api *api, const void *module)
{
    for (enum api_call call = 0; call < API_CALLS; call++) {
        void *function = api->slot[call] ? NULL : module_lookup(module, api_rows[call].name);
        if (function && !module_is_ours(function))
            api->slot[call] = (api_function)function;
    }
}

/* A module that is not pinned may have been replaced by another at the same address, so one more of
 * its functions is compared. */
struct library *library_holding(const void *function, enum api_call call)
{
    for (struct library *library = libraries; library && call < API_CALLS; library = library->next)
        if (library->reached == BY_DLSYM && (const void *)library->api.slot[call] == function &&
            (library->pinned ||
             module_lookup(function, "clFinish") == (void *)library->api.clFinish))
            return library;
    if (!module_offers_api(function))
        return NULL;
    union api api = {0};
    api_fill(&api, function);
    return library_keep(&api, BY_DLSYM);
}

void api_pin(const union api *api)
{
    KEEP_ERRNO;
    const void *last = NULL;
    for (enum api_call call = 0; call < API_CALLS; call++) {
        const void *module = module_of((const void *)api->slot[call]);
        if (module && module != last)
            module_pin(last = module);
    }
}

void library_pin(struct library *library)
{
    if (library->pinned)
        return;
    KEEP_ERRNO;
    api_pin(&library->api);
    module_pin(library->loader);
    library->pinned = true;
}

bool module_offers_api(const void *address)
{
    return !module_is_ours(address) && module_symbol(address, "clEnqueueNDRangeKernel") &&
           module_symbol(address, "clGetPlatformIDs");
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
static const void *find_api(bool named_loader)
{
    for (unsigned index = 0;; index++) {
        struct search search = {.skip = index};
        if (!dl_iterate_phdr(nth_module, &search))
            return NULL;
        if (module_is_named_loader(search.found) == named_loader && module_offers_api(search.found))
            return search.found;
    }
}

const void *module_find_api(void)
{
    const void *loader = find_api(true);
    return loader ? loader : find_api(false);
}
