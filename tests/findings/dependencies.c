/* Programs that wait for commands on other queues, or for none that an event shows. */
#include <CL/cl_ext.h>

#include "support/stage.h"

static void *flush_soon(void *queue)
{
    usleep(50000);
    flush(queue);
    return NULL;
}

/* The argument says how it needs the producer. */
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
