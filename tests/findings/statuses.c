/* Programs that query commands which they have not flushed. */
#include "support/stage.h"

static bool has_times(cl_event event)
{
    cl_ulong end;
    return !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}

/* A command that has run, on a driver that submits at once, although it was never flushed. */
static cl_event ended_unflushed(cl_command_queue queue)
{
    fetched = 0;
    cl_event read = fetch(queue, NULL);
    AWAIT(fetched);
    return read;
}

SCENARIO(print_statuses)
{
    cl_event read = ended_unflushed(a);
    printf("%d", status_of(read));
    CL(clFinish(a));
    printf(" %d\n", status_of(read));
}

SCENARIO(flush_if_queued)
{
    cl_event written = step(a, NULL);
    usleep(20000);
    if (status_of(written) == CL_QUEUED)
        flush(a);
    fetch_now(b, written);
}

SCENARIO(look_twice_then_wait)
{
    for (int i = 0; i < 100; i++) {
        cl_event read = fetch(a, step(a, NULL));
        status_of(read);
        status_of(read);
        CL(clWaitForEvents(1, &read));
    }
}

/* It spins for a moment, to save the cost of blocking. */
SCENARIO(spin_then_wait)
{
    cl_event read = ended_unflushed(a);
    for (int i = 0; i < 100 && status_of(read) != CL_COMPLETE; i++)
        ;
    CL(clWaitForEvents(1, &read));
}

SCENARIO(keep_asking)
{
    for (int left = atoi(arguments[0]); left > 0; left--) {
        cl_event read = fetch(a, step(a, NULL));
        poll_status(read);
        EXPECT(status_of(read) == CL_COMPLETE);
    }
}

/* The queue that it polls is flushed, but the producer's is not. */
SCENARIO(keep_asking_consumer)
{
    cl_event read = fetch(b, step(a, NULL));
    flush(b);
    poll_status(read);
}

SCENARIO(fresh_markers)
{
    fetch(a, step(a, NULL));
    for (bool ended = false; !ended; usleep(1000)) {
        cl_event fresh = marker(a, NULL);
        ended = status_of(fresh) == CL_COMPLETE;
        CL(clReleaseEvent(fresh));
    }
}

/* The argument says what follows the query. */
SCENARIO(times_then)
{
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event read = ended_unflushed(queue);
    EXPECT(has_times(read));
    if (!strcmp(arguments[0], "flush"))
        flush(queue);
    if (!strcmp(arguments[0], "release"))
        CL(clReleaseEvent(read));
    else
        CL(clWaitForEvents(1, &read));
}

static void *read_and_look(void *unused)
{
    for (int i = 0; i < 500; i++) {
        cl_uint word;
        cl_event read;
        CL(clEnqueueReadBuffer(a, data, CL_TRUE, 0, sizeof word, &word, 0, NULL, &read));
        EXPECT(status_of(read) == CL_COMPLETE && status_of(read) == CL_COMPLETE);
        CL(clReleaseEvent(read));
    }
    return unused;
}

SCENARIO(threads_share_queue)
{
    pthread_t other = spawn(read_and_look, NULL);
    read_and_look(NULL);
    pthread_join(other, NULL);
    fetch_now(a, NULL);
}
