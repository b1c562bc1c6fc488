/* Programs that wait for commands on other queues, or for none that an event shows. */
#include <CL/cl_ext.h>

#include "support/stage.h"

static void *flush_soon(void *queue)
{
    usleep(arguments[1] ? 1000 * (unsigned)atoi(arguments[1]) : 50000);
    flush(queue);
    return NULL;
}

/* The arguments say how it needs the producer, and after how many milliseconds the flush comes. */
SCENARIO(another_thread_flushes)
{
    cl_event read = fetch(b, step(a, NULL));
    pthread_t flusher = spawn(flush_soon, a);
    if (!strcmp(arguments[0], "poll")) {
        flush(b);
        poll_status(read);
    }
    CL(clFinish(b));
    pthread_join(flusher, NULL);
}

SCENARIO(nobody_flushes)
{
    for (int left = atoi(arguments[0]); left > 0; left--)
        fetch_now(b, step(a, NULL));
}

/* The argument is what lies between a command that needs queue a, and the read. */
SCENARIO(out_of_order)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event earlier = marker(queue, marker(a, NULL));
    if (!strcmp(arguments[0], "barrier"))
        CL(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    cl_event after = !strcmp(arguments[0], "event")    ? earlier
                     : !strcmp(arguments[0], "marker") ? marker(queue, NULL)
                                                       : NULL;
    CL(clWaitForEvents(1, &(cl_event){fetch(queue, after)}));
    fetch_now(queue, after);
    flush(a);
    CL(clFinish(queue));
}

static void *extension(const char *name)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    return clGetExtensionFunctionAddressForPlatform(platform, name);
}

#define EXTENSION(name) ((name##_fn)extension(#name))

/* The argument says what comes before the loop. */
SCENARIO(polls_command_buffer)
{
    static const size_t one = 1;
    cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(1, &a, NULL, NULL);
    CL(EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, next_step(), 1, NULL, &one, NULL, 0,
                                            NULL, NULL, NULL));
    CL(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    CL(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL));
    if (!strcmp(arguments[0], "flush"))
        flush(a);
    for (cl_uint state = 0; state != CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR; usleep(1000))
        CL(EXTENSION(clGetCommandBufferInfoKHR)(buffer, CL_COMMAND_BUFFER_STATE_KHR, sizeof state,
                                                &state, NULL));
    CL(clFinish(a));
    fetch_now(a, NULL);
}

/* The argument says what follows the signal. */
SCENARIO(signals)
{
    clCreateSemaphoreWithPropertiesKHR_fn create = extension("clCreateSemaphoreWithPropertiesKHR");
    clEnqueueSignalSemaphoresKHR_fn signal = extension("clEnqueueSignalSemaphoresKHR");
    clEnqueueWaitSemaphoresKHR_fn await = extension("clEnqueueWaitSemaphoresKHR");
    cl_semaphore_khr semaphore = create(context, NULL, NULL);
    CL(signal(a, 1, &semaphore, NULL, 0, NULL, NULL));
    if (strstr(arguments[0], "flush"))
        flush(a);
    if (strstr(arguments[0], "wait"))
        CL(await(b, 1, &semaphore, NULL, 0, NULL, NULL));
    fetch_now(b, NULL);
}

/* With an argument, it waits properly, though long after the timer's flush. */
SCENARIO(watches_memory)
{
    fetch(a, NULL);
    AWAIT(fetched);
    if (arguments[0])
        CL(clFinish(a));
}
