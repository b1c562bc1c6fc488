/* OpenCL 1.1's marker, barrier and wait, which lack the parameters of other commands. */
#include "calls/calls.h"
#include "calls/enqueue.h"
#include "drivers/driver.h"

static cl_int order(struct thread *self, enum api_call call, cl_command_queue handle, WAIT_PARAMS)
{
    struct enqueue enqueue = {call,       api_rows[call].kind, PEEK(self->caller), handle,
                              wait_count, wait_list,           .event = &event};
    struct enqueue_state state;
    enqueue_begin(self, &enqueue, &state);
    const struct driver *driver =
        state.queue ? state.queue->driver : driver_of_queue(thread_library(self), handle);
    cl_int error = driver_enqueue_1_1(driver, call, handle, WAIT_ARGS);
    enqueue_end(&enqueue, &state, error);
    return error;
}

cl_int on_clEnqueueMarker(struct thread *self, cl_command_queue queue, cl_event *event)
{
    return order(self, API_clEnqueueMarker, queue, 0, NULL, event);
}

cl_int on_clEnqueueBarrier(struct thread *self, cl_command_queue queue)
{
    return order(self, API_clEnqueueBarrier, queue, 0, NULL, NULL);
}

cl_int on_clEnqueueWaitForEvents(struct thread *self, cl_command_queue queue, cl_uint wait_count,
                                 const cl_event *wait_list)
{
    return order(self, API_clEnqueueWaitForEvents, queue, wait_count, wait_list, NULL);
}
