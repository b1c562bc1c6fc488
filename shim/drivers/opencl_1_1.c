/* OpenCL 1.2 replaced 1.1's marker, barrier and wait, and drivers have since let the wait decay: it
 * ends the process on pocl 3.1 and Rusticl 22.3. So they are sent in their 1.2 forms. Where that
 * form does not apply or is refused, the driver's own call has the last word. */
#include "drivers/rules.h"

static cl_int send_as_is(enum api_call call, cl_command_queue handle, WAIT_PARAMS)
{
    const struct thread *self = thread_self;
    if (call == API_clEnqueueMarker)
        return BELOW(self, clEnqueueMarker)(handle, event);
    if (call == API_clEnqueueBarrier)
        return BELOW(self, clEnqueueBarrier)(handle);
    return BELOW(self, clEnqueueWaitForEvents)(handle, wait_count, wait_list);
}

/* With 1.1's error codes. */
static cl_int send_as_1_2(const union api *api, enum api_call call, cl_command_queue handle,
                          WAIT_PARAMS)
{
    if (call == API_clEnqueueMarker)
        return event ? api->clEnqueueMarkerWithWaitList(handle, WAIT_ARGS) : CL_INVALID_VALUE;
    if (call == API_clEnqueueWaitForEvents && (!wait_count || !wait_list))
        return CL_INVALID_VALUE;
    cl_int error = api->clEnqueueBarrierWithWaitList(handle, WAIT_ARGS);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}

cl_int enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                   WAIT_PARAMS)
{
    if (driver->has_1_2 && send_as_1_2(driver->api, call, handle, WAIT_ARGS) == CL_SUCCESS)
        return CL_SUCCESS;
    return send_as_is(call, handle, WAIT_ARGS);
}

cl_int enqueue_1_1_without_wait(const struct driver *driver, enum api_call call,
                                cl_command_queue handle, WAIT_PARAMS)
{
    if (driver->has_1_2 && call == API_clEnqueueWaitForEvents)
        return send_as_1_2(driver->api, call, handle, WAIT_ARGS);
    return enqueue_1_1(driver, call, handle, WAIT_ARGS);
}

cl_int driver_enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                          WAIT_PARAMS)
{
    return driver ? driver->operations.enqueue_1_1(driver, call, handle, WAIT_ARGS)
                  : send_as_is(call, handle, WAIT_ARGS);
}
