/* Stands for Arm Compute Library and TVM. It exports part of OpenCL, with no markers, and passes
 * each call on to a loader that it opens privately. Its own visit calls those exports.
 * With PARTIAL_DRIVER it uses that driver's dispatch table instead, which no preload can see. */
#include <CL/cl_icd.h>

#define CL(name) name
#define PARTIAL_API
#include "visit.h"

static void *in_driver(const char *file, size_t offset)
{
    static cl_platform_id platform;
    void *(*address_of)(const char *) =
        dlsym(dlopen(file, RTLD_NOW), "clGetExtensionFunctionAddress");
    if (!platform)
        OK(((__typeof__(clGetPlatformIDs) *)address_of("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                  NULL));
    return *(void **)(*(char **)platform + offset);
}

static void *find(const char *name, size_t offset)
{
    const char *driver = getenv("PARTIAL_DRIVER");
    return driver ? in_driver(driver, offset) : dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name);
}

/* Each parameter and result is an integer or a pointer, so one signature serves for all. */
#define WORDS                                                                                      \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g,            \
        intptr_t h, intptr_t i
#define FORWARD(name)                                                                              \
    intptr_t forward_##name(WORDS) __asm__(#name);                                                 \
    intptr_t forward_##name(WORDS)                                                                 \
    {                                                                                              \
        static intptr_t (*next)(WORDS);                                                            \
        if (!next)                                                                                 \
            next = find(#name, offsetof(cl_icd_dispatch, name));                                   \
        return next(a, b, c, d, e, f, g, h, i);                                                    \
    }

FORWARD(clGetPlatformIDs)
FORWARD(clGetPlatformInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clGetDeviceInfo)
FORWARD(clCreateContext)
FORWARD(clReleaseContext)
FORWARD(clCreateCommandQueue)
FORWARD(clReleaseCommandQueue)
FORWARD(clCreateBuffer)
FORWARD(clEnqueueNDRangeKernel)
FORWARD(clEnqueueReadBuffer)
FORWARD(clEnqueueWriteBuffer)
FORWARD(clFlush)
FORWARD(clFinish)
FORWARD(clWaitForEvents)
