/* A rival to the library, which flushes after every launch and every read. */
#include <CL/cl.h>
#include <dlfcn.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint count, const cl_event *list, cl_event *event)
{
    cl_int error = NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                                count, list, event);
    return error ? error : NEXT(clFlush)(queue);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *to, cl_uint count, const cl_event *list,
                           cl_event *event)
{
    cl_int error =
        NEXT(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, to, count, list, event);
    return error ? error : NEXT(clFlush)(queue);
}
