/* Hangs in callbacks, and on callbacks that never come. */
#include "hanging.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int calls;

CALLBACK(take_mutex)
{
    calls++;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void start_callback_that_wants_our_mutex(void)
{
    cl_event gate = new_gate();
    pthread_mutex_lock(&mutex);
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, take_mutex, NULL));
    step(a, NULL);
    flush(a);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    while (!calls)
        usleep(1000);
}

SCENARIO(callback_wants_mutex)
{
    start_callback_that_wants_our_mutex();
    CL(clFinish(a));
    stay();
}

/* Some drivers hold an object's lock while they run its callbacks. */
SCENARIO(release_meets_callback)
{
    start_callback_that_wants_our_mutex();
    stick_in("clReleaseMemObject");
    CL(clReleaseMemObject(data));
}

/* The thread that polls is never stuck itself, because its own work keeps completing. */
SCENARIO(callback_stuck_in_busy_program)
{
    start_callback_that_wants_our_mutex();
    for (cl_event cancelled = new_gate(); status_of(cancelled) != CL_COMPLETE; usleep(1000))
        fetch_now(b, NULL);
}

CALLBACK(read_back)
{
    fetch_now(a, given);
}

/* The argument gives the read a reason to block on any driver. */
SCENARIO(callback_reads_back)
{
    cl_event gate = new_gate(), never = arguments[0] ? new_gate() : NULL;
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, read_back, never));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    flush(a);
    stay();
}

SCENARIO(future_behind_gate)
{
    CL(clSetEventCallback(step(a, new_gate()), CL_COMPLETE, count_call, &calls));
    flush(a);
    stay();
}

SCENARIO(future_behind_kernel)
{
    launch_endless(a);
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, count_call, &calls));
    flush(a);
    stay();
}

CALLBACK(open_gate)
{
    CL(clSetUserEventStatus(given, CL_COMPLETE));
}

/* A host function in a stream, as runtimes build it from a callback and a user event. */
SCENARIO(host_function_behind_kernel)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(launch_endless(a), CL_COMPLETE, open_gate, gate));
    marker(a, gate);
    CL(clFinish(a));
}

/* The callback's data does not show which user event it is to set. */
SCENARIO(hidden_host_function_behind_kernel)
{
    CL(clSetEventCallback(launch_endless(a), CL_COMPLETE, count_call, &calls));
    marker(a, new_gate());
    CL(clFinish(a));
}

CALLBACK(never_return)
{
    stay();
}

SCENARIO(host_function_never_returns)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(marker(a, NULL), CL_COMPLETE, never_return, gate));
    marker(a, gate);
    CL(clFinish(a));
}

static void CL_CALLBACK destroy_for_ever(cl_mem object, void *unused)
{
    EXPECT(object && !unused);
    stay();
}

SCENARIO(destructor_never_returns)
{
    cl_mem object = clCreateBuffer(context, 0, 4, NULL, NULL);
    CL(clSetMemObjectDestructorCallback(object, destroy_for_ever, NULL));
    CL(clReleaseMemObject(object));
    stay();
}

/* A command holds the last reference, so the destructor runs on a thread of the driver's. */
SCENARIO(destructor_sticks_later)
{
    cl_mem object = clCreateBuffer(context, 0, 4, NULL, NULL);
    cl_event gate = new_gate();
    CL(clSetMemObjectDestructorCallback(object, destroy_for_ever, NULL));
    CL(clEnqueueCopyBuffer(a, data, object, 0, 0, 4, 1, &gate, NULL));
    CL(clReleaseMemObject(object));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    flush(a);
    stay();
}
