/* The calls by which a program learns what there is: platforms, and functions by address. */
#include "calls/calls.h"
#include "entry/entry.h"
#include "log/log.h"

/* Pinning takes the dynamic linker's lock, as the loader has just done. Later, a constructor might
 * be holding it while it waits for the thread that creates the first queue. */
cl_int on_clGetPlatformIDs(struct thread *self, cl_uint room, cl_platform_id *platforms,
                           cl_uint *count_out)
{
    struct library *outermost = thread_library(self);
    cl_int error = BELOW(self, clGetPlatformIDs)(room, platforms, count_out);
    if (error == CL_SUCCESS && (!count_out || *count_out)) {
        library_pin(outermost);
        library_pin(thread_library(self));
    }
    return error;
}

void *entry_for_name(const char *name, void *function, struct library *library)
{
    KEEP_ERRNO;
    if (!function || !name || module_is_ours(function))
        return function;
    enum api_call call = api_find(name);
    if (call != API_CALLS)
        return entry_to(call, (api_function)function, library);
    if (api_names_command(name) && lock_or_give_up()) {
        events_expect_unknown_calls();
        unlock();
        log_info("%s is not a call that the library knows; its events will be flushed when they "
                 "are waited for",
                 name);
    }
    return function;
}

void *on_clGetExtensionFunctionAddress(struct thread *self, const char *function)
{
    void *address = BELOW(self, clGetExtensionFunctionAddress)(function);
    return entry_for_name(function, address, thread_library(self));
}

void *on_clGetExtensionFunctionAddressForPlatform(struct thread *self, cl_platform_id platform,
                                                  const char *function)
{
    void *address = BELOW(self, clGetExtensionFunctionAddressForPlatform)(platform, function);
    return entry_for_name(function, address, thread_library(self));
}
