/* Markers of the library's own, which tell when a queue's commands have ended. None is kept for
 * longer than the call that it serves, since it would hold a reference to its queue. */
#include "drivers/rules.h"

cl_event marker_enqueue(const struct driver *driver, cl_command_queue handle)
{
    KEEP_ERRNO;
    const union api *api = driver->api;
    cl_event marker;
    cl_int error = driver->has_1_2 || !api->clEnqueueMarker
                       ? api->clEnqueueMarkerWithWaitList(handle, 0, NULL, &marker)
                       : api->clEnqueueMarker(handle, &marker);
    return error == CL_SUCCESS ? marker : NULL;
}

cl_int event_status(const struct driver *driver, cl_event event)
{
    cl_int status = CL_QUEUED;
    driver->api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                NULL);
    return status;
}

/* Whether a failure is the program's to hear of is for the driver's clFinish to say. */
cl_int finish_by_marker(const struct driver *driver, UNUSED struct queue *queue,
                        cl_command_queue handle)
{
    cl_event marker = marker_enqueue(driver, handle);
    if (!marker)
        return BELOW(thread_self, clFinish)(handle);
    KEEP_ERRNO;
    bool failed = driver->api->clWaitForEvents(1, &marker) != CL_SUCCESS;
    driver->api->clReleaseEvent(marker);
    return failed ? BELOW(thread_self, clFinish)(handle) : CL_SUCCESS;
}

bool driver_drains(const struct driver *driver, cl_command_queue handle, uint64_t deadline_ms)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    cl_event marker = marker_enqueue(driver, handle);
    if (!marker)
        return false;
    bool flushed = driver->api->clFlush(handle) == CL_SUCCESS, ended = false;
    while (flushed && !(ended = event_status(driver, marker) <= CL_COMPLETE) &&
           now_ms() < deadline_ms)
        sleep_a_moment();
    driver->api->clReleaseEvent(marker);
    return ended;
}
