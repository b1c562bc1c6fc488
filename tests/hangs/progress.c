/* Waits that are long while work goes on, and programs that are idle with nothing to wait for. */
#include <malloc.h>

#include "hanging.h"

#define WORKERS 12

static cl_event finished;
static atomic_int calls;

static bool is_told_to_stop(void)
{
    return access(arguments[0], F_OK) == 0;
}

static void end_work(void)
{
    if (!arguments[2])
        CL(clSetUserEventStatus(finished, CL_COMPLETE));
}

CALLBACK(do_nothing)
{
}

CALLBACK(next_piece)
{
    usleep(2000);
    if (is_told_to_stop()) {
        end_work();
        return;
    }
    cl_event piece = fetch(a, NULL);
    CL(clSetEventCallback(piece, CL_COMPLETE, next_piece, finished));
    flush(a);
    CL(clReleaseEvent(piece));
}

/* On an out-of-order queue, only the thread's own record shows that the piece has completed. */
static void *do_one_piece(void *queue)
{
    CL(clWaitForEvents(1, &(cl_event){fetch(queue, NULL)}));
    return NULL;
}

static void *work_until_told(void *unused)
{
    bool is_brief = arguments[1] && strstr(arguments[1], "brief");
    cl_command_queue queue = is_brief ? new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) : a;
    for (; !is_told_to_stop(); usleep(is_brief ? 20000 : 2000)) {
        if (is_brief)
            pthread_join(spawn(do_one_piece, queue), NULL);
        else
            fetch_now(queue, NULL);
    }
    end_work();
    return unused;
}

/* The second argument says who does the work, and how the main thread waits. With a third, the work
 * stops without setting the user event. */
SCENARIO(waits_for_workers)
{
    finished = new_gate();
    if (strstr(arguments[1], "callbacks"))
        next_piece(NULL, 0, NULL);
    else
        spawn(work_until_told, NULL);
    if (strstr(arguments[1], "poll"))
        poll_status(finished);
    CL(clWaitForEvents(1, &finished));
}

/* A released user event can never be set, however busy the rest of the program is. */
SCENARIO(released_beside_workers)
{
    cl_event gate = new_gate();
    marker(b, gate);
    CL(clReleaseEvent(gate));
    spawn(work_until_told, NULL);
    CL(clFinish(b));
}

static void CL_CALLBACK take_a_moment(__attribute__((unused)) void *unused)
{
    if (!is_told_to_stop())
        usleep(10000);
}

/* The callbacks show that a chain is being worked through. The second argument may say that its
 * queue is "out-of-order", or "upstream" of the one that is waited for. */
SCENARIO(long_queue)
{
    const char *how = arguments[1] ? arguments[1] : "";
    cl_command_queue queue =
        strcmp(how, "out-of-order") ? a : new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event last = marker(queue, NULL);
    for (int i = 0; i < 2000; i++) {
        CL(clEnqueueNativeKernel(queue, take_a_moment, NULL, 0, 0, NULL, NULL, 1, &(cl_event){last},
                                 &last));
        CL(clSetEventCallback(last, CL_COMPLETE, count_call, &calls));
    }
    flush(queue);
    if (strcmp(how, "upstream") != 0)
        CL(clFinish(queue));
    fetch_now(b, last);
}

/* The argument says how the program learns that its job has failed. */
static cl_event cancel_job(void)
{
    cl_command_queue queue = strstr(arguments[0], "out-of-order")
                                 ? new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
                                 : a;
    cl_event gate = new_gate(), job = marker(queue, gate);
    CL(clSetEventCallback(job, CL_COMPLETE, do_nothing, NULL));
    flush(queue);
    CL(clSetUserEventStatus(gate, -1));
    if (strstr(arguments[0], "wait"))
        clWaitForEvents(1, &job);
    if (strstr(arguments[0], "finish"))
        clFinish(queue);
    while (strstr(arguments[0], "query") && status_of(job) >= 0)
        usleep(1000);
    CL(clReleaseEvent(gate));
    return job;
}

SCENARIO(idle_after_cancelling)
{
    CL(clReleaseEvent(cancel_job()));
    CL(clReleaseEvent(cancel_job()));
    usleep(1200000);
    exit(0);
}

/* The argument says what has happened to the event before. */
SCENARIO(glances_at_old_news)
{
    cl_event frame = strstr(arguments[0], "failed") ? cancel_job() : fetch(a, NULL);
    if (strstr(arguments[0], "polled"))
        status_of(frame);
    clWaitForEvents(1, &frame);
    for (int i = 0; i < 120; i++, usleep(10000))
        status_of(frame);
    exit(0);
}

static void *finish_behind(void *gate)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    marker(queue, gate);
    calls++;
    while (calls < WORKERS)
        usleep(1000);
    CL(clFinish(queue));
    return NULL;
}

SCENARIO(slow_job_then_hang)
{
    pthread_t workers[WORKERS];
    cl_event job = new_gate();
    for (int i = 0; i < WORKERS; i++)
        workers[i] = spawn(finish_behind, job);
    while (!is_told_to_stop())
        usleep(1000);
    CL(clSetUserEventStatus(job, CL_COMPLETE));
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    CL(clWaitForEvents(1, &(cl_event){new_gate()}));
}

static void *open_when_told(void *gate)
{
    while (unlink(arguments[0]) != 0)
        usleep(1000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* Every wait returns to the same address in here, as it does in a wrapper of OpenCL. */
static void wait_until_told(void)
{
    cl_event gate = new_gate();
    pthread_t opener = spawn(open_when_told, gate);
    CL(clWaitForEvents(1, &gate));
    pthread_join(opener, NULL);
}

SCENARIO(slow_here_then_there)
{
    for (int i = 0; i < 4; i++)
        wait_until_told();
    wait_until_told();
}

static int count_arenas(void)
{
    int count = 0;
#ifdef __GLIBC__
    static char text[1 << 16];
    FILE *file = fmemopen(text, sizeof text - 1, "w");
    EXPECT(malloc_info(0, file) == 0 && fclose(file) == 0);
    for (const char *at = text; (at = strstr(at, "<heap nr=")); at++)
        count++;
#endif
    return count;
}

/* glibc makes an arena for each thread that allocates. No thread of the driver's runs here. */
SCENARIO(counts_arenas)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, count_call, &calls));
    flush(a);
    for (int i = 0; i < 60; i++, usleep(10000)) {
        fetch_now(b, NULL);
        status_of(gate);
    }
    printf("%d arenas\n", count_arenas());
    exit(0);
}
