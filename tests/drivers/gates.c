/* Programs that owe no flush, and that hang if one waits for a gate which they have yet to open. */
#include "harm.h"

static void open_and_fetch(cl_event gate, cl_command_queue queue)
{
    careless_flush(queue);
    open_gate(gate);
    fetch_now(a, NULL);
}

SCENARIO(callback_then_open)
{
    static atomic_int calls;
    cl_event gate = new_gate();
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, count_call, &calls));
    open_and_fetch(gate, a);
    AWAIT(calls);
}

SCENARIO(query_then_open)
{
    cl_event gate = new_gate();
    step(a, NULL);
    EXPECT(status_of(step(a, gate)) > CL_COMPLETE);
    open_and_fetch(gate, a);
}

SCENARIO(ask_time_then_open)
{
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = new_gate(), gated = marker(timed, gate);
    clGetEventProfilingInfo(gated, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &(cl_ulong){0},
                            NULL);
    open_and_fetch(gate, timed);
    CL(clFinish(timed));
}

SCENARIO(query_two_queues_away_then_open)
{
    cl_event gate = new_gate();
    EXPECT(status_of(marker(c, marker(b, marker(a, gate)))) > CL_COMPLETE);
    open_and_fetch(gate, a);
    CL(clFinish(b));
    CL(clFinish(c));
}

SCENARIO(query_behind_wait_of_1_1_then_open)
{
    cl_event gate = new_gate();
    CL(clEnqueueWaitForEvents(a, 1, &gate));
    EXPECT(status_of(step(a, NULL)) > CL_COMPLETE);
    open_and_fetch(gate, a);
}

/* The second gate is a reason for a flush, and so is the opening of the first. */
SCENARIO(open_two_gates)
{
    cl_event first = new_gate(), second = new_gate();
    step(a, first);
    EXPECT(status_of(step(a, second)) > CL_COMPLETE);
    open_gate(first);
    open_and_fetch(second, a);
}

/* A flush by the timer would keep the enqueue out, where it waits with the queue's lock held. */
SCENARIO(sleep_then_enqueue_then_open)
{
    cl_event gate = new_gate();
    step(a, gate);
    let_timer_run();
    step(a, NULL);
    open_and_fetch(gate, a);
}

static void *open_soon(void *gate)
{
    let_timer_run();
    open_gate(gate);
    return NULL;
}

/* A wait for a user event demands every queue of its context. */
SCENARIO(wait_for_another_gate_then_open)
{
    cl_event gate = new_gate(), other = new_gate();
    step(a, gate);
    pthread_t opener = spawn(open_soon, other);
    CL(clWaitForEvents(1, &other));
    pthread_join(opener, NULL);
    open_and_fetch(gate, a);
}

/* The queue has lost its gated event from the table by the time that another queue waits for it. */
SCENARIO(query_forgotten_event_then_open)
{
    cl_event gate = new_gate(), gated = marker(a, gate);
    overflow_event_table(c);
    EXPECT(status_of(marker(b, gated)) > CL_COMPLETE);
    open_and_fetch(gate, a);
    CL(clFinish(b));
}

/* The library cannot see this command's wait list. */
SCENARIO(query_unknown_command_then_open)
{
    cl_platform_id platform;
    CL(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    clEnqueueNothingSIM_fn enqueue =
        (clEnqueueNothingSIM_fn)clGetExtensionFunctionAddressForPlatform(platform,
                                                                         "clEnqueueNothingSIM");
    cl_event gate = new_gate(), gated;
    CL(enqueue(a, 1, &gate, &gated));
    EXPECT(status_of(gated) > CL_COMPLETE);
    open_and_fetch(gate, a);
}
