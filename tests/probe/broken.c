/* Preloaded, it gives any driver the fault that BROKEN names. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static bool has(const char *fault)
{
    const char *chosen = getenv("BROKEN");
    return chosen && !strcmp(chosen, fault);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (has("listing"))
        abort();
    if (has("chatter"))
        printf("%*s", 200000, "more than a pipe holds, and no end of line");
    return NEXT(clGetPlatformIDs)(room, platforms, count);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *flags, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    if (has("compiler"))
        abort();
    return NEXT(clBuildProgram)(program, count, devices, flags, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *error)
{
    return has("queues") ? NULL : NEXT(clCreateCommandQueue)(context, device, properties, error);
}
