/* A visit to every platform, which says whose platform it is, and forgets a flush there unless it
 * is careful. The file that includes this defines CL(name), its own way to reach a function. */
#ifndef WAYS_VISIT_H
#define WAYS_VISIT_H

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum manner {
    CAREFUL = 1, /* flushes the queue that it depends on */
    IDLE = 2,    /* sleeps before it waits, for longer than a quick timer */
};

void visit(enum manner manner);

#ifndef PARTIAL_API
/* These are among the calls that a partial forwarder lacks. */
static void poll_a_marker(cl_command_queue queue, enum manner manner)
{
    cl_event marker;
    OK(CL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, &marker));
    if (manner & CAREFUL)
        OK(CL(clFlush)(queue));
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE; usleep(200))
        OK(CL(clGetEventInfo)(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                              NULL));
    OK(CL(clReleaseEvent)(marker));
}
#endif

static cl_context use(cl_device_id device, enum manner manner)
{
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue writer = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_command_queue reader = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_int sent = 42, received = 0;
    cl_mem buffer = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof sent, NULL, NULL);
    CHECK(writer && reader && buffer);

    cl_event written;
    OK(CL(clEnqueueWriteBuffer)(writer, buffer, CL_FALSE, 0, sizeof sent, &sent, 0, NULL,
                                &written));
    if (manner & CAREFUL)
        OK(CL(clFlush)(writer));
    OK(CL(clEnqueueReadBuffer)(reader, buffer, CL_FALSE, 0, sizeof received, &received, 1, &written,
                               NULL));
    if (manner & IDLE)
        usleep(100000);
    OK(CL(clFinish)(reader));
    CHECK(received == sent);
#ifndef PARTIAL_API
    poll_a_marker(reader, manner);
#endif
    OK(CL(clReleaseCommandQueue)(writer));
    OK(CL(clReleaseCommandQueue)(reader));
    return context;
}

/* A platform of the simulated driver lies in that driver's file, which tells its copies apart. */
static const char *owner(cl_platform_id platform)
{
    Dl_info info;
    return dladdr(platform, &info) ? basename(info.dli_fname) : "the heap";
}

/* Returns the last context. */
__attribute__((noinline)) static cl_context use_each(enum manner manner)
{
    cl_context context = NULL;
    cl_platform_id platforms[8];
    cl_uint count = 0;
    if (CL(clGetPlatformIDs)(8, platforms, &count) != CL_SUCCESS)
        puts("no platform");
    for (cl_uint i = 0; i < count; i++) {
        char name[256];
        cl_device_id device;
        OK(CL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        OK(CL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        printf("%s in %s\n", name, owner(platforms[i]));
        fflush(stdout);
        context = use(device, manner);
    }
    return context;
}

/* An optimising compiler makes this a tail call, which hides who the caller is. */
void visit(enum manner manner)
{
    cl_context context = use_each(manner);
    if (context)
        CL(clReleaseContext)(context);
}

#endif
