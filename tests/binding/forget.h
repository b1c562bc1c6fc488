/* One forgetful program for every way in: it writes on one queue, reads on another, flushes neither
 * and polls. The file that includes this defines CL(name), its own way to reach a function. */
#ifndef WAYS_FORGET_H
#define WAYS_FORGET_H

#include <CL/cl.h>
#include <unistd.h>

#include "check.h"

void forget(void);

void forget(void)
{
    cl_platform_id platform;
    cl_device_id device;
    OK(CL(clGetPlatformIDs)(1, &platform, NULL));
    OK(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue writer = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_command_queue reader = CL(clCreateCommandQueueWithProperties)(context, device, NULL, NULL);
    cl_int sent = 42, received = 0, status;
    cl_mem buffer = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof sent, NULL, NULL);
    CHECK(writer && reader && buffer);

    cl_event written, read;
    OK(CL(clEnqueueWriteBuffer)(writer, buffer, CL_FALSE, 0, sizeof sent, &sent, 0, NULL,
                                &written));
    OK(CL(clEnqueueReadBuffer)(reader, buffer, CL_FALSE, 0, sizeof received, &received, 1, &written,
                               &read));
    puts("waiting");
    fflush(stdout);
    do {
        usleep(200);
        OK(CL(clGetEventInfo)(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                              NULL));
    } while (status > CL_COMPLETE);
    OK(CL(clWaitForEvents)(1, &read));
    puts(received == sent ? "right" : "wrong");

    OK(CL(clReleaseEvent)(written));
    OK(CL(clReleaseEvent)(read));
    OK(CL(clReleaseMemObject)(buffer));
    OK(CL(clReleaseCommandQueue)(writer));
    OK(CL(clReleaseCommandQueue)(reader));
    OK(CL(clReleaseContext)(context));
}

#endif
