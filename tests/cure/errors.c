/* Bad calls, which print what they get so that a run can be compared with a bare one. */
#include <errno.h>

#include "support/stage.h"

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

SCENARIO(invalid_arguments)
{
    cl_event done = step(a, NULL), none = NULL, out;
    cl_command_queue no_queue = NULL;
    cl_int word, error;
    SHOW(clFlush(no_queue));
    SHOW(clFinish(no_queue));
    SHOW(clRetainCommandQueue(no_queue));
    SHOW(clReleaseCommandQueue(no_queue));
    SHOW(clEnqueueReadBuffer(no_queue, data, CL_TRUE, 0, 4, &word, 1, &done, &out));
    SHOW(clEnqueueReadBuffer(b, NULL, CL_TRUE, 0, 4, &word, 1, &done, &out));
    SHOW(clEnqueueReadBuffer(b, data, CL_TRUE, 0, 4, &word, 1, NULL, &out));
    SHOW(clEnqueueReadBuffer(b, data, CL_TRUE, 0, 4, &word, 0, &done, &out));
    SHOW(clEnqueueReadBuffer(b, data, CL_TRUE, 0, 4, &word, 1, &none, &out));
    SHOW(clEnqueueNDRangeKernel(b, next_step(), 0, NULL, NULL, NULL, 0, NULL, &out));
    SHOW((clEnqueueMapBuffer(b, NULL, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, &out, &error), error));
    SHOW(!clEnqueueMapBuffer(b, NULL, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, &out, NULL));
    SHOW(clEnqueueMarker(no_queue, &out));
    SHOW(clEnqueueMarker(a, NULL)); /* which some drivers accept */
    SHOW(clEnqueueBarrier(no_queue));
    SHOW(clWaitForEvents(0, &done));
    SHOW(clWaitForEvents(1, NULL));
    SHOW(clWaitForEvents(1, &none));
    SHOW(clGetEventInfo(none, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof word, &word, NULL));
    SHOW(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, 1, &word, NULL));
    SHOW(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, 0, NULL, NULL));
    SHOW(clGetEventProfilingInfo(none, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    SHOW(clSetEventCallback(none, CL_COMPLETE, count_call, NULL));
    SHOW(clSetEventCallback(done, CL_COMPLETE, NULL, NULL));
    SHOW(clSetUserEventStatus(none, CL_COMPLETE));
    SHOW(clRetainEvent(none));
    SHOW(clReleaseEvent(none));
    SHOW((clCreateUserEvent(NULL, &error), error));
    SHOW((clCreateCommandQueue(NULL, device, 0, &error), error));
    SHOW((clCreateKernel(NULL, "fold", &error), error));
    SHOW(clBuildProgram(NULL, 0, NULL, NULL, NULL, NULL));
    fetch_now(a, store(a, NULL));
}

SCENARIO(errors_of_1_1)
{
    cl_event done = step(a, NULL), none = NULL;
    EXPECT(clEnqueueWaitForEvents(a, 0, &done) == CL_INVALID_VALUE);
    EXPECT(clEnqueueWaitForEvents(a, 1, NULL) == CL_INVALID_VALUE);
    EXPECT(clEnqueueWaitForEvents(a, 1, &none) == CL_INVALID_EVENT);
    fetch_now(a, NULL);
}

SCENARIO(errno_is_kept)
{
    errno = EDOM;
    cl_event gate = new_gate(), done = step(b, step(a, gate));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(new_queue(0), done);
    poll_status(marker(c, NULL));
    CL(clWaitForEvents(1, &done));
    CL(clFinish(b));
    CL(clReleaseCommandQueue(b));
    EXPECT(errno == EDOM);
}
