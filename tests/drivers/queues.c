/* Programs that count a queue's references, or use it at the edge of its life. */
#include "harm.h"
#include "support/measure.h"

static atomic_int calls, releases;

/* Gives the library the reason for a flush that the argument names. */
static void let_it_flush(cl_event event)
{
    careless_flush(a);
    if (!strcmp(arguments[0], "consumer")) {
        marker(b, event);
        flush(b);
    } else if (!strcmp(arguments[0], "query")) {
        status_of(event);
    } else if (!strcmp(arguments[0], "callback")) {
        static atomic_int ignored;
        CL(clSetEventCallback(event, CL_COMPLETE, count_call, &ignored));
    }
    let_timer_run();
}

static cl_uint references(cl_command_queue queue)
{
    cl_uint count;
    CL(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* Each live event holds its queue on Rusticl, whose own thread may take a moment to let go. */
SCENARIO(queue_reference_count)
{
    cl_command_queue queue = new_queue(0);
    cl_event done = step(queue, NULL);
    let_it_flush(done);
    CL(clReleaseEvent(done));
    CL(clFinish(queue));
    for (long start = now_ms(); references(queue) != 1; usleep(1000))
        EXPECT(now_ms() < start + 5000);
    fetch_now(a, NULL);
}

SCENARIO(wait_after_release)
{
    cl_event done = step(a, NULL);
    let_it_flush(done);
    CL(clReleaseCommandQueue(a));
    CL(clWaitForEvents(1, &done));
    fetch_now(c, NULL);
}

static void count_releases(const struct sim_call *call, void *queue)
{
    releases +=
        call->leaving && call->queue == queue && !strcmp(call->name, "clReleaseCommandQueue");
}

/* A release that is put off still submits the rest of the queue, and still comes. */
SCENARIO(release_reaches_the_driver)
{
    status_of(step(a, NULL));
    fetch(a, NULL);
    sim->set_hook(count_releases, a);
    CL(clReleaseCommandQueue(a));
    EXPECT(fetched == expected);
    while (!releases)
        usleep(10000);
}

/* The queue would have drained without the flush for the first query, too. */
SCENARIO(release_after_own_flush)
{
    cl_event done = fetch(a, step(a, NULL));
    status_of(done);
    flush(a);
    poll_status(done);
    sim->set_hook(count_releases, a);
    CL(clReleaseCommandQueue(a));
    EXPECT(releases);
}

static void *await_gate(void *gate)
{
    CL(clWaitForEvents(1, &(cl_event){gate}));
    return NULL;
}

SCENARIO(poll_beside_a_wait_for_a_user_event)
{
    cl_event gate = new_gate();
    pthread_t waiter = spawn(await_gate, gate);
    usleep(100000);
    poll_status(fetch(a, step(a, NULL)));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    pthread_join(waiter, NULL);
}

static void CL_CALLBACK use_queue(cl_event event, cl_int status, void *flushes)
{
    if (flushes)
        flush(a);
    else
        marker(a, NULL);
    count_call(event, status, &calls);
}

static void finish_with_callback(void *flushes)
{
    cl_event done = fetch(a, step(a, NULL));
    CL(clSetEventCallback(done, CL_COMPLETE, use_queue, flushes));
    let_it_flush(done);
    CL(clFinish(a));
    AWAIT(calls);
}

SCENARIO(callback_enqueues_in_finish)
{
    finish_with_callback(NULL);
}

SCENARIO(callback_flushes_in_finish)
{
    finish_with_callback(&calls);
}

static void release_after_query(void)
{
    status_of(marker(a, NULL));
    fetch_now(c, NULL);
    sim->set_hook(count_releases, a);
    CL(clReleaseCommandQueue(a));
    EXPECT(!releases);
}

SCENARIO(release_comes_before_its_contexts)
{
    CL(clRetainContext(context));
    release_after_query();
    CL(clReleaseContext(context));
    EXPECT(!releases);
    CL(clReleaseContext(context));
    EXPECT(releases);
}

static void expect_release(void)
{
    if (!releases)
        _exit(1);
}

SCENARIO(release_comes_before_exit_handlers)
{
    release_after_query();
    atexit(expect_release);
}

static void await_call(void)
{
    AWAIT(calls);
}

SCENARIO(exit_handler_awaits_callback)
{
    CL(clSetEventCallback(marker(a, NULL), CL_COMPLETE, count_call, &calls));
    fetch_now(c, NULL);
    atexit(await_call);
}
