/* Hangs on events that have failed, have ended or were never set. */
#include <sys/wait.h>

#include "hanging.h"

/* As in gwoltman/gpuowl#86, the loop knows one way for a command to end. It may flush as it goes.
 */
SCENARIO(poll_behind_failure)
{
    cl_event gate = new_gate(), behind = marker(a, gate);
    flush(a);
    CL(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    for (; status_of(behind) != CL_COMPLETE; usleep(1000))
        if (arguments[0])
            flush(b);
}

/* pocl never runs a command whose wait list had failed before it was enqueued. */
SCENARIO(wait_behind_failure)
{
    cl_event gate = new_gate();
    CL(clSetUserEventStatus(gate, -1));
    CL(clWaitForEvents(1, &(cl_event){step(a, gate)}));
}

SCENARIO(callback_behind_failure)
{
    static atomic_int calls;
    cl_event gate = new_gate();
    CL(clSetUserEventStatus(gate, -7));
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, count_call, &calls));
    flush(a);
    stay();
}

/* The program has dealt with the failure, which has nothing to do with the later hang. */
SCENARIO(stuck_after_failure)
{
    cl_event gate = new_gate(), behind = marker(a, gate);
    CL(clSetUserEventStatus(gate, -1));
    EXPECT(clWaitForEvents(1, &behind) != CL_SUCCESS);
    launch_endless(a);
    CL(clFinish(a));
}

/* The command was running only for a moment. */
SCENARIO(poll_for_running)
{
    cl_event event = step(a, NULL);
    flush(a);
    while (status_of(event) != CL_RUNNING)
        usleep(1000);
}

SCENARIO(poll_times_without_profiling)
{
    cl_event event = step(a, NULL);
    flush(a);
    cl_ulong end;
    while (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        usleep(1000);
}

/* With an argument, the child first sees the end of a command that the parent ran. */
SCENARIO(fork_then_wait)
{
    fetch(b, NULL);
    cl_event earlier = marker(c, NULL);
    flush(b);
    flush(c);
    AWAIT(fetched);
    usleep(100000);
    if (fork()) {
        wait(NULL);
        return;
    }
    if (arguments[0])
        status_of(earlier);
    step(a, NULL);
    CL(clFinish(a));
}

SCENARIO(fork_then_gate)
{
    if (fork())
        wait(NULL);
    else
        fetch_now(a, new_gate());
}

/* As in KhronosGroup/OpenCL-CTS#1661, the driver lets no command pass the gated one. */
SCENARIO(out_of_order_gate)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    step(queue, new_gate());
    stick_in(arguments[0]);
    if (!strcmp(arguments[0], "clWaitForEvents"))
        CL(clWaitForEvents(1, &(cl_event){fetch(queue, NULL)}));
    if (!strcmp(arguments[0], "clEnqueueReadBuffer"))
        fetch_now(queue, NULL);
    CL(clFinish(queue));
}

SCENARIO(out_of_order_two_gates)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    step(queue, new_gate());
    CL(clWaitForEvents(1, &(cl_event){fetch(queue, new_gate())}));
}

SCENARIO(out_of_order_kernel)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    launch_endless(queue);
    stick_in("clEnqueueReadBuffer");
    fetch_now(queue, NULL);
}

SCENARIO(gate_beside_unflushed_queue)
{
    fetch(b, NULL);
    fetch_now(a, new_gate());
}

static void *wait_for_ever(void *unused)
{
    CL(clWaitForEvents(1, &(cl_event){new_gate()}));
    return unused;
}

SCENARIO(main_has_ended)
{
    spawn(wait_for_ever, NULL);
    pthread_exit(NULL);
}

/* The extension is provisional, and its declarations differ between versions of the headers. */
SCENARIO(poll_command_buffer)
{
    enum { BUFFER_STATE = 0x1297, STATE_PENDING = 2 };
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
        extension("clCreateCommandBufferKHR");
    cl_int (*finalize)(void *) = extension("clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, void *, void *, cl_uint, const cl_event *, cl_event *) =
        extension("clEnqueueCommandBufferKHR");
    cl_int (*ask)(void *, cl_uint, size_t, void *, size_t *) =
        extension("clGetCommandBufferInfoKHR");
    cl_int (*add_barrier)(void *, void *, void *, void *, void *, void *, void *) =
        extension("clCommandBarrierWithWaitListKHR");
    void *buffer = create(1, &a, NULL, NULL);
    CL(add_barrier(buffer, NULL, NULL, NULL, NULL, NULL, NULL));
    CL(finalize(buffer));
    CL(enqueue(0, NULL, buffer, 1, &(cl_event){new_gate()}, NULL));
    for (cl_uint state = STATE_PENDING; state == STATE_PENDING; usleep(1000))
        CL(ask(buffer, BUFFER_STATE, sizeof state, &state, NULL));
}
