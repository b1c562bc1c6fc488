/* Questions about loaded modules, each named by an address inside it. */
#include <string.h>

#include "real.h"

const void *module_of(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

static void *reopen(const void *address, int flags)
{
    Dl_info info;
    if (!address || !dladdr(address, &info))
        return NULL;
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | flags);
}

void *module_lookup(const void *address, const char *name)
{
    void *handle = reopen(address, 0), *symbol = NULL;
    if (handle) {
        symbol = real_dlsym(handle, name);
        dlclose(handle);
    }
    dlerror(); /* a failure of ours is not the program's */
    return symbol;
}

void *module_symbol(const void *address, const char *name)
{
    void *symbol = module_lookup(address, name);
    return symbol && module_of(symbol) == module_of(address) ? symbol : NULL;
}

bool module_is_ours(const void *address)
{
    return module_of(address) == module_of(api_rows);
}

const char *module_name(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? basename(info.dli_fname) : "";
}

/* Wheels rename the loader, but only by a suffix: libOpenCL-0a1b2c3d.so.1.0.0. */
bool module_is_named_loader(const void *address)
{
    return strncmp(module_name(address), "libOpenCL", strlen("libOpenCL")) == 0;
}

bool module_offers_api(const void *address)
{
    return module_symbol(address, "clEnqueueNDRangeKernel") &&
           module_symbol(address, "clGetPlatformIDs");
}

bool module_is_driver(const void *address)
{
    return module_symbol(address, "clIcdGetPlatformIDsKHR");
}

void module_pin(const void *address)
{
    if (!reopen(address, RTLD_NODELETE))
        dlerror();
}
