/* A loader with no platforms that starts its layer all the same, and stops it when it is unloaded,
 * as the Khronos loader does. */
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include "check.h"

typedef cl_int init_function(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **);

static void *layer;

static cl_int get_no_platforms(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    (void)room, (void)list, (void)count;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

void visit(void);

void visit(void)
{
    static const cl_icd_dispatch below = {.clGetPlatformIDs = get_no_platforms};
    const cl_icd_dispatch *above = &below;
    const char *file = getenv("OPENCL_LAYERS");
    cl_uint count;
    if (file && (layer = dlopen(file, RTLD_NOW)))
        OK(((init_function *)dlsym(layer, "clInitLayer"))(1, &below, &count, &above));
    if (!above->clGetPlatformIDs)
        above = &below;
    CHECK(((__typeof__(clGetPlatformIDs) *)above->clGetPlatformIDs)(0, NULL, &count) != CL_SUCCESS);
}

__attribute__((destructor)) static void unload(void)
{
    if (layer)
        OK(((cl_int(*)(void))dlsym(layer, "clDeinitLayer"))());
    puts("unloaded");
}
