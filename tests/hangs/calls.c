/* Hangs in calls that are no waits. */
#include <sys/stat.h>

#include "hanging.h"

/* Makes each kind of call in turn, until it comes to the one that is named. */
SCENARIO(stuck_in)
{
    stick_in(arguments[0]);
    cl_program program = idle_program();
    cl_kernel kernel = clCreateKernel(program, "ping", NULL);
    cl_command_queue queue = new_queue(0);
    CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    cl_event event = fetch(queue, NULL);
    flush(queue);
    CL(clFinish(queue));
    status_of(event);
    CL(clReleaseEvent(event));
    CL(clSetUserEventStatus(new_gate(), CL_COMPLETE));
    CL(clReleaseMemObject(clCreateBuffer(context, 0, 4, NULL, NULL)));
    clSVMFree(context, clSVMAlloc(context, 0, 4, 0));
    CL(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, NULL));
    CL(clReleaseKernel(kernel));
    CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(clCreateContext(NULL, 1, &device, NULL, NULL, NULL)));
}

/* A query leads to a flush, and with no query the timer does. */
SCENARIO(inserted_flush_sticks)
{
    stick_in("clFlush");
    cl_event event = fetch(a, NULL);
    if (arguments[0])
        status_of(event);
    stay();
}

/* The source includes a pipe that nobody writes to, whose path is the argument. */
SCENARIO(compiler_never_returns)
{
    char source[4096];
    EXPECT(mkfifo(arguments[0], 0600) == 0);
    snprintf(source, sizeof source, "#include \"%s\"\n", arguments[0]);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

/* Several drivers wait in a release for the commands that may use the object. */
SCENARIO(release_behind)
{
    if (!strcmp(arguments[0], "gate"))
        step(b, new_gate());
    else
        launch_endless(b);
    flush(b);
    stick_in("clReleaseMemObject");
    CL(clReleaseMemObject(data));
}

SCENARIO(release_queue_behind_gate)
{
    step(b, new_gate());
    stick_in("clReleaseCommandQueue");
    CL(clReleaseCommandQueue(b));
}
