/* The program waits in ways that flush nothing. */
#include "stage.h"

SCENARIO(poll_consumer)
{
    marker(c, NULL);
    poll_status(fetch(b, step(a, NULL)));
}

SCENARIO(poll_end_time)
{
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event done = step(timed, NULL);
    cl_ulong end;
    while (clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
           CL_PROFILING_INFO_NOT_AVAILABLE)
        usleep(200);
    fetch_now(timed, NULL);
}

SCENARIO(callback)
{
    static atomic_int calls;
    CL(clSetEventCallback(fetch(b, step(a, NULL)), CL_COMPLETE, count_call, &calls));
    AWAIT(calls);
}

static void CL_CALLBACK go_on(cl_event event, cl_int status, void *calls)
{
    EXPECT(event && status == CL_COMPLETE);
    CL(clSetEventCallback(fetch(b, NULL), CL_COMPLETE, count_call, calls));
}

SCENARIO(callback_enqueues)
{
    static atomic_int calls;
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, go_on, &calls));
    AWAIT(calls);
}

SCENARIO(flush_consumer)
{
    needs(TRANSFERS);
    marker(c, NULL);
    fetch(b, step(a, NULL));
    flush(b);
    AWAIT(fetched == expected);
}

SCENARIO(release_consumer)
{
    needs(TRANSFERS);
    fetch(b, step(a, NULL));
    CL(clReleaseCommandQueue(b));
    AWAIT(fetched == expected);
}

/* Only the timer can help. */
SCENARIO(spin_on_memory)
{
    needs(TRANSFERS);
    fetch(b, step(a, NULL));
    AWAIT(fetched == expected);
}
