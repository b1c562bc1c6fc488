/* Programs that owe no flush, and must get none. */
#include "stage.h"

SCENARIO(correct_pipeline)
{
    cl_event last = NULL;
    for (int i = 0; i < 3; i++) {
        cl_event produced = step(a, last);
        flush(a);
        last = step(b, produced);
        flush(b);
    }
    fetch_now(c, last);
}

/* The producer is flushed after the consumer has been enqueued, but before the wait. */
SCENARIO(correct_late_flush)
{
    cl_event done = fetch(b, step(a, NULL));
    flush(a);
    CL(clWaitForEvents(1, &done));
}

SCENARIO(correct_poll)
{
    cl_event done = fetch(a, step(a, NULL));
    flush(a);
    marker(a, NULL);
    poll_status(done);
}

SCENARIO(correct_callback)
{
    static atomic_int calls;
    cl_event done = fetch(a, step(a, NULL));
    flush(a);
    CL(clSetEventCallback(done, CL_COMPLETE, count_call, &calls));
    AWAIT(calls);
}

SCENARIO(correct_by_blocking_calls)
{
    cl_event first = step(a, NULL);
    fetch_now(a, NULL);
    cl_event second = step(b, first);
    CL(clWaitForEvents(1, &second));
    cl_event third = step(c, second);
    CL(clFinish(c));
    fetch_now(a, third);
}

SCENARIO(correct_by_release)
{
    cl_event done = step(a, NULL);
    CL(clReleaseCommandQueue(a));
    fetch_now(b, done);
}

/* The failed command's wait list must leave no trace. */
SCENARIO(correct_after_failed_enqueue)
{
    needs(TRANSFERS);
    cl_event unneeded = marker(a, NULL);
    cl_uint word;
    EXPECT(clEnqueueReadBuffer(b, data, CL_FALSE, 64, sizeof word, &word, 1, &unneeded, NULL) ==
           CL_INVALID_VALUE);
    step(b, NULL);
    fetch_now(b, NULL);
}
