/* Hangs that were reported against real programs. */
#include "stage.h"

/* A task runtime flushes its kernel, but not what it then polls. */
SCENARIO(poll_marker_after_flush)
{
    step(a, NULL);
    flush(a);
    cl_event done;
    CL(clEnqueueMarker(a, &done));
    poll_status(done);
    fetch_now(a, NULL);
}

SCENARIO(poll_read_after_flush)
{
    step(a, NULL);
    flush(a);
    poll_status(fetch(a, NULL));
}

SCENARIO(poll_write_after_flush)
{
    step(a, NULL);
    flush(a);
    poll_status(store(a, NULL));
    fetch_now(a, NULL);
}

/* Generated OpenCL 1.1 code flushes after every command but one. */
SCENARIO(marker_of_1_1)
{
    step(a, NULL);
    flush(a);
    cl_event done;
    CL(clEnqueueMarker(a, &done));
    CL(clEnqueueWaitForEvents(b, 1, &done));
    flush(b);
    step(b, NULL);
    flush(b);
    CL(clEnqueueBarrier(b));
    flush(b);
    fetch(b, NULL);
    flush(b);
    CL(clFinish(b));
}

SCENARIO(transfer_then_compute)
{
    needs(TRANSFERS);
    cl_command_queue compute = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem other = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL, NULL);
    cl_event first = store(a, NULL), second;
    CL(clEnqueueWriteBuffer(a, other, CL_FALSE, 0, sizeof(cl_uint), &(cl_uint){0}, 0, NULL,
                            &second));
    step(compute, first);
    step(compute, second);
    CL(clFinish(compute));
    CL(clFinish(a));
    fetch_now(a, NULL);
}
