/* Platforms, and the two address lookups. Each platform has its own function behind one wrapper of
 * ours. */
#include "base/lock.h"
#include "base/log.h"
#include "calls/calls.h"
#include "drivers/driver.h"

const union api *extension_entries;

/* Choosing a driver's rules can take the dynamic linker's lock, as the loader has just done. Later,
 * a constructor might be holding it while it waits for the thread that creates the first queue. */
cl_int on_clGetPlatformIDs(UNUSED struct thread *self, cl_uint room, cl_platform_id *platforms,
                           cl_uint *count_out)
{
    cl_uint own_count = 0, *count = platforms && !count_out ? &own_count : count_out;
    cl_int error = real.clGetPlatformIDs(room, platforms, count);
    for (cl_uint i = 0; error == CL_SUCCESS && platforms && i < *count && i < room; i++)
        driver_of_platform(platforms[i]);
    return error;
}

static void note_unknown(const char *name)
{
    log_info("%s is not a call that the library knows; its events will be flushed when they are "
             "waited for",
             name);
    lock();
    events_expect_unknown_calls();
    unlock();
}

/* `driver` is NULL where the program named no platform. */
static void *wrap(struct driver *driver, const char *name, void *address)
{
    KEEP_ERRNO;
    if (!address || !name || module_is_ours(address))
        return address;
    enum api_call call = api_find(name);
    if (call == API_CALLS) {
        if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0)
            note_unknown(name);
        return address;
    }

    bool has_slot = api_rows[call].linkage == EXPORTED;
    if (has_slot && real_by_layer && module_offers_api(address) && !module_is_driver(address))
        return address; /* the loader's stub leads through the layer */
    union api *api = driver ? &driver->api : &real;
    if (!has_slot || !real_provides(api, call))
        api->slot[call] = (api_function)address;
    return (void *)extension_entries->slot[call];
}

void *on_clGetExtensionFunctionAddress(UNUSED struct thread *self, const char *function)
{
    return wrap(NULL, function, real.clGetExtensionFunctionAddress(function));
}

void *on_clGetExtensionFunctionAddressForPlatform(UNUSED struct thread *self,
                                                  cl_platform_id platform, const char *function)
{
    void *address = real.clGetExtensionFunctionAddressForPlatform(platform, function);
    return wrap(address ? driver_of_platform(platform) : NULL, function, address);
}
