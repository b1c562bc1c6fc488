/* Markers and barriers. OpenCL 1.2 replaced the 1.1 calls, and pocl and Rusticl have since dropped
 * clEnqueueWaitForEvents, so each is sent in its 1.2 form with 1.1's error codes. */
#include "base/options.h"
#include "calls.h"
#include "enqueue.h"

static cl_int send(const union api *api, enum api_call call, cl_command_queue queue, WAIT_PARAMS)
{
    switch (call) {
    case API_clEnqueueMarker:
        return api->clEnqueueMarker(queue, event);
    case API_clEnqueueBarrier:
        return api->clEnqueueBarrier(queue);
    case API_clEnqueueWaitForEvents:
        return api->clEnqueueWaitForEvents(queue, wait_count, wait_list);
    case API_clEnqueueMarkerWithWaitList:
        return api->clEnqueueMarkerWithWaitList(queue, WAIT_ARGS);
    default:
        return api->clEnqueueBarrierWithWaitList(queue, WAIT_ARGS);
    }
}

static cl_int send_as_1_2(const union api *api, enum api_call call, cl_command_queue queue,
                          WAIT_PARAMS)
{
    cl_int error;
    switch (call) {
    case API_clEnqueueMarker:
        return event ? api->clEnqueueMarkerWithWaitList(queue, WAIT_ARGS) : CL_INVALID_VALUE;
    case API_clEnqueueBarrier:
        return api->clEnqueueBarrierWithWaitList(queue, WAIT_ARGS);
    case API_clEnqueueWaitForEvents:
        if (!wait_count || !wait_list)
            return CL_INVALID_VALUE;
        error = api->clEnqueueBarrierWithWaitList(queue, WAIT_ARGS);
        return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
    default:
        return send(api, call, queue, WAIT_ARGS);
    }
}

static cl_int order(enum api_call call, const void *caller, cl_command_queue queue, WAIT_PARAMS)
{
    struct enqueue enqueue = {.call = call,
                              .command = {api_rows[call].name, caller, NULL},
                              .handle = queue,
                              .wait_count = wait_count,
                              .wait_list = wait_list,
                              .event = &event};
    struct enqueue_state state;
    const union api *api = enqueue_begin(&enqueue, &state);
    const struct driver *driver = state.queue     ? state.queue->driver
                                  : out_of_memory ? driver_of_queue(queue)
                                                  : NULL;
    cl_int error = (driver && driver->has_1_2 ? send_as_1_2 : send)(api, call, queue, WAIT_ARGS);
    enqueue_end(&enqueue, &state, error);
    return error;
}

cl_int on_clEnqueueMarkerWithWaitList(const void *caller, cl_command_queue queue, WAIT_PARAMS)
{
    return order(API_clEnqueueMarkerWithWaitList, caller, queue, WAIT_ARGS);
}

cl_int on_clEnqueueBarrierWithWaitList(const void *caller, cl_command_queue queue, WAIT_PARAMS)
{
    return order(API_clEnqueueBarrierWithWaitList, caller, queue, WAIT_ARGS);
}

cl_int on_clEnqueueMarker(const void *caller, cl_command_queue queue, cl_event *event)
{
    return order(API_clEnqueueMarker, caller, queue, 0, NULL, event);
}

cl_int on_clEnqueueBarrier(const void *caller, cl_command_queue queue)
{
    return order(API_clEnqueueBarrier, caller, queue, 0, NULL, NULL);
}

cl_int on_clEnqueueWaitForEvents(const void *caller, cl_command_queue queue, cl_uint wait_count,
                                 const cl_event *wait_list)
{
    return order(API_clEnqueueWaitForEvents, caller, queue, wait_count, wait_list, NULL);
}
