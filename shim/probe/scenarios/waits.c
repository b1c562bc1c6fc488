/* A blocking call on one queue needs another. Where c holds a marker, nothing needs that. */
#include "stage.h"

SCENARIO(finish_consumer)
{
    marker(c, NULL);
    fetch(b, step(a, NULL));
    CL(clFinish(b));
}

SCENARIO(blocking_read)
{
    marker(c, NULL);
    fetch_now(b, step(a, NULL));
}

SCENARIO(blocking_read_behind_consumer)
{
    step(b, step(a, NULL));
    fetch_now(b, NULL);
}

SCENARIO(blocking_map)
{
    needs(TRANSFERS);
    cl_event done = step(a, NULL);
    cl_uint *word =
        clEnqueueMapBuffer(b, data, CL_TRUE, CL_MAP_READ, 0, sizeof *word, 1, &done, NULL, NULL);
    EXPECT(word);
    fetched = *word;
    CL(clEnqueueUnmapMemObject(b, data, word, 0, NULL, NULL));
    CL(clFinish(b));
}

SCENARIO(wait_for_consumer)
{
    marker(c, NULL);
    CL(clWaitForEvents(1, &(cl_event){fetch(b, step(a, NULL))}));
}

/* Valid, but Rusticl flushes the second queue only after the first event has ended. */
SCENARIO(wait_for_consumer_and_producer)
{
    cl_event produced = step(a, NULL);
    CL(clWaitForEvents(2, (cl_event[]){fetch(b, produced), produced}));
}

SCENARIO(chain)
{
    cl_event last = step(c, step(b, step(a, NULL)));
    for (int i = 0; i < 3; i++)
        last = step(new_queue(0), last);
    fetch_now(new_queue(0), last);
}

SCENARIO(cycle)
{
    cl_event last = NULL;
    for (int i = 0; i < 3; i++)
        last = step(b, step(a, last));
    fetch_now(c, last);
}

SCENARIO(released_events)
{
    cl_event first = step(a, NULL), second = step(b, first);
    CL(clReleaseEvent(first));
    CL(clReleaseEvent(fetch(c, second)));
    CL(clReleaseEvent(second));
    CL(clFinish(c));
}

SCENARIO(out_of_order)
{
    cl_command_queue_properties offered;
    CL(clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL));
    offered &= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_command_queue producer = new_queue(offered), consumer = new_queue(offered);
    fetch_now(consumer, step(consumer, step(producer, step(producer, NULL))));
}

static void *produce(void *unused)
{
    (void)unused;
    return step(a, NULL);
}

SCENARIO(producer_on_another_thread)
{
    void *produced;
    pthread_join(spawn(produce, NULL), &produced);
    fetch_now(b, produced);
}

SCENARIO(failed_read_flushes_nothing)
{
    needs(TRANSFERS);
    cl_event done = step(a, NULL);
    cl_uint word;
    EXPECT(clEnqueueReadBuffer(a, data, CL_TRUE, 64, sizeof word, &word, 0, NULL, NULL) ==
           CL_INVALID_VALUE);
    fetch_now(b, done);
}

SCENARIO(retained_producer)
{
    CL(clRetainCommandQueue(a));
    CL(clReleaseCommandQueue(a));
    fetch_now(b, step(a, NULL));
}

SCENARIO(fill_task_and_copy)
{
    needs(KERNELS);
    cl_event filled, ran, copied;
    expected = 5;
    CL(clEnqueueFillBuffer(a, data, &(cl_uint){5}, sizeof expected, 0, sizeof expected, 0, NULL,
                           &filled));
    CL(clEnqueueTask(b, next_step(), 1, &filled, &ran));
    cl_mem copy = clCreateBuffer(context, 0, sizeof expected, NULL, NULL);
    CL(clEnqueueCopyBuffer(c, data, copy, 0, 0, sizeof expected, 1, &ran, &copied));
    data = copy;
    fetch_now(new_queue(0), copied);
}
