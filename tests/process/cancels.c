/* A thread with a cancellation pending makes calls that are no cancellation points. */
#include <time.h>

#include "support/stage.h"

static void (*work)(void);
static bool worked;

static void *work_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    work();
    worked = true;
    pthread_testcancel();
    return unused;
}

static void run_cancelled(void (*function)(void))
{
    void *result;
    work = function;
    pthread_join(spawn(work_while_cancelled, NULL), &result);
    EXPECT(worked && result == PTHREAD_CANCELED);
    fetch_now(b, step(a, NULL));
}

static void poll_behind_gate(void)
{
    cl_event gate = new_gate(), gated = marker(a, gate);
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do {
        status_of(gated);
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             atoi(arguments[0]));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* The argument is the milliseconds to poll for. */
SCENARIO(cancelled_while_polling)
{
    run_cancelled(poll_behind_gate);
}

/* These start threads, wait for them, write the log and look up call sites. */
static void owe_flushes(void)
{
    static atomic_int calls;
    cl_command_queue queue = new_queue(0);
    CL(clSetEventCallback(marker(queue, marker(a, NULL)), CL_COMPLETE, count_call, &calls));
    cl_event polled = marker(b, marker(a, NULL));
    for (int i = 0; i < 5; i++)
        status_of(polled);
    fetch_now(c, marker(b, NULL));
    CL(clReleaseCommandQueue(queue));
}

SCENARIO(cancelled_while_owing_flushes)
{
    run_cancelled(owe_flushes);
}
