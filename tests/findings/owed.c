/* Flushes that a program owes. The tests find a line by the name in its comment. */
#include "support/stage.h"

#include <CL/cl_ext.h>

static const size_t one = 1;

SCENARIO(dependency)
{
    for (int i = 0; i < 3; i++) {
        cl_event e;
        CL(clEnqueueNDRangeKernel(a, next_step(), 1, NULL, &one, NULL, 0, NULL, &e)); /* produce */
        fetch(b, e);
        CL(clFinish(b)); /* consume */
    }
    if (arguments[0])
        exit(atoi(arguments[0]));
}

SCENARIO(polled)
{
    cl_event e;
    cl_int status = CL_QUEUED;
    const cl_event_info what = CL_EVENT_COMMAND_EXECUTION_STATUS;
    fetch(a, step(a, NULL));
    flush(a);
    CL(clEnqueueMarkerWithWaitList(a, 0, NULL, &e)); /* mark */
    while (status != CL_COMPLETE)
        CL(clGetEventInfo(e, what, sizeof status, &status, NULL)); /* poll */
}

SCENARIO(called_back)
{
    static atomic_int calls;
    cl_event e;
    fetch(a, step(a, NULL));
    CL(clEnqueueMarkerWithWaitList(a, 0, NULL, &e));            /* announce */
    CL(clSetEventCallback(e, CL_COMPLETE, count_call, &calls)); /* subscribe */
    AWAIT(calls);
}

/* The loop ends only by chance, so here it gives up after a while. */
SCENARIO(polls_fresh_markers)
{
    for (int i = 0; i < 300; i++, usleep(1000)) {
        cl_event e;
        CL(clEnqueueMarkerWithWaitList(a, 0, NULL, &e)); /* fresh */
        cl_int status = status_of(e);
        CL(clReleaseEvent(e));
        if (status == CL_COMPLETE)
            break;
    }
    fetch_now(a, NULL);
}

SCENARIO(watches_memory)
{
    void *into = (void *)&fetched;
    for (int i = 0; i < 2; i++) {
        step(a, NULL);
        CL(clEnqueueReadBuffer(a, data, CL_FALSE, 0, 4, into, 0, NULL, NULL)); /* watched */
        AWAIT(fetched == expected);
    }
}

/* Another API is to wait for the semaphore. Only the simulated driver has them. */
SCENARIO(signals)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
#define EXTENSION(name)                                                                            \
    ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))
    const cl_semaphore_properties_khr binary[] = {CL_SEMAPHORE_TYPE_KHR,
                                                  CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    cl_semaphore_khr sem = EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, binary, NULL);
    CL(EXTENSION(clEnqueueSignalSemaphoresKHR)(b, 1, &sem, NULL, 0, NULL, NULL)); /* signal */
    fetch_now(a, NULL);
}

/* It does not rely on the answer or on the callback. */
SCENARIO(curious)
{
    static atomic_int calls;
    status_of(step(a, NULL));
    CL(clFinish(a));
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, count_call, &calls));
    CL(clFinish(a));
}

static cl_kernel named_kernel(const char *name)
{
    char source[256];
    snprintf(source, sizeof source, "kernel void %s() {}", name);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return clCreateKernel(program, name, NULL);
}

/* Each argument names a kernel, whose handle is another's by the time of the wait. The simulated
 * driver takes any name. */
SCENARIO(launches_named)
{
    for (char **name = arguments; *name; name++) {
        cl_event e;
        cl_kernel kernel = named_kernel(*name);
        CL(clEnqueueTask(a, kernel, 0, NULL, &e));
        CL(clReleaseKernel(kernel));
        EXPECT(named_kernel("innocent") == kernel);
        fetch_now(b, e);
    }
}
