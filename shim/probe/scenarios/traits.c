/* Valid programs, which a driver's fault breaks by itself or once a flush is inserted. */
#include "stage.h"

/* Enough work for a clFinish that waits for nothing to return too early. */
static cl_event many_steps(cl_command_queue queue)
{
    for (int i = 0; i < 100; i++)
        step(queue, NULL);
    return fetch(queue, NULL);
}

SCENARIO(finish_after_own_flush)
{
    many_steps(a);
    flush(a);
    CL(clFinish(a));
}

SCENARIO(finish_after_inserted_flush)
{
    marker(b, many_steps(a));
    flush(b);
    CL(clFinish(a));
    stage_check();
    CL(clFinish(b));
}

SCENARIO(poll_after_blocking_read)
{
    needs(TRANSFERS);
    cl_event read;
    step(a, NULL);
    CL(clEnqueueReadBuffer(a, data, CL_TRUE, 0, sizeof fetched, (void *)&fetched, 0, NULL, &read));
    poll_status(read);
}

/* The timer must leave Oclgrind alone. */
SCENARIO(sleep_then_finish)
{
    many_steps(a);
    usleep(50000);
    CL(clFinish(a));
}

static void *enqueue_then_open(void *gate)
{
    usleep(100000); /* by then the main thread is blocked; if not, the scenario is only easier */
    marker(a, NULL);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

SCENARIO(enqueue_beside_finish)
{
    cl_event gate = new_gate();
    fetch(a, step(a, gate));
    pthread_t other = spawn(enqueue_then_open, gate);
    CL(clFinish(a));
    pthread_join(other, NULL);
}

SCENARIO(enqueue_beside_blocking_read)
{
    cl_event gate = new_gate();
    step(a, gate);
    pthread_t other = spawn(enqueue_then_open, gate);
    fetch_now(a, NULL);
    pthread_join(other, NULL);
}

static void CL_CALLBACK flush_from_callback(cl_event event, cl_int status, void *calls)
{
    flush(a);
    count_call(event, status, calls);
}

SCENARIO(flush_in_callback_during_finish)
{
    static atomic_int calls;
    CL(clSetEventCallback(many_steps(a), CL_COMPLETE, flush_from_callback, &calls));
    CL(clFinish(a));
    AWAIT(calls);
}

/* On Oclgrind, the flush for the first callback completes the event before the second is set. */
SCENARIO(two_callbacks)
{
    static atomic_int calls;
    cl_event done = fetch(a, step(a, NULL));
    CL(clSetEventCallback(done, CL_COMPLETE, count_call, &calls));
    CL(clSetEventCallback(done, CL_COMPLETE, count_call, &calls));
    CL(clFinish(a));
    AWAIT(calls == 2);
}

/* A flush for the query would spin on Oclgrind. */
SCENARIO(query_behind_gate)
{
    cl_event gate = new_gate();
    EXPECT(status_of(fetch(a, step(a, gate))) > CL_COMPLETE);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(a));
}

/* Where clFlush waits for the queue's work, a flush for the callback would never return. */
SCENARIO(callback_before_opening_gate)
{
    static atomic_int calls;
    cl_event gate = new_gate();
    CL(clSetEventCallback(fetch(a, step(a, gate)), CL_COMPLETE, count_call, &calls));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(a));
    AWAIT(calls);
}

/* Nor would the timer's, which may then keep the queue locked. */
SCENARIO(sleep_behind_gate)
{
    cl_event gate = new_gate();
    step(a, gate);
    usleep(50000);
    fetch(a, NULL);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(a));
}

SCENARIO(event_outlives_queue)
{
    cl_event done = step(a, NULL);
    CL(clReleaseCommandQueue(a));
    usleep(30000);
    CL(clWaitForEvents(1, &done));
    fetch_now(b, NULL);
}

/* On clvk an event does not keep its queue alive. The flush for the other queue's sake lets this
 * one drain, so that the release frees it. */
SCENARIO(release_then_wait)
{
    cl_event done = step(a, NULL);
    marker(b, done);
    flush(b);
    usleep(100000);
    CL(clReleaseCommandQueue(a));
    CL(clWaitForEvents(1, &done));
    fetch_now(b, NULL);
}

static void CL_CALLBACK enqueue_from_callback(cl_event event, cl_int status, void *calls)
{
    marker(a, NULL);
    count_call(event, status, calls);
}

/* On clvk, clFinish holds the queue's lock if the commands were flushed earlier, as they are here
 * for the other queue's sake. */
SCENARIO(callback_enqueues_during_finish)
{
    static atomic_int calls;
    cl_event done = many_steps(a);
    CL(clSetEventCallback(done, CL_COMPLETE, enqueue_from_callback, &calls));
    marker(b, done);
    flush(b);
    usleep(1000);
    CL(clFinish(a));
    AWAIT(calls);
    CL(clFinish(a));
    CL(clFinish(b));
}
