/* A tool that stands in for the loader: it defines an OpenCL function, and forwards to the one that
 * it finds in the loader by dlsym. If it were given the library's wrapper, it would never return.
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    fputs("forwarder: clWaitForEvents\n", stderr);
    __typeof__(clWaitForEvents) *next = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), __func__);
    return next(count, events);
}
