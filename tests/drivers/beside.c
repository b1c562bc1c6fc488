/* Calls that must not take on the work that another thread goes on adding. */
#include "harm.h"

static pthread_t caller;
static atomic_int flushes, waits;
static cl_command_queue producer;

static void *mark_and_query(void *unused)
{
    status_of(marker(producer, NULL));
    return unused;
}

static void demand_during_flush(const struct sim_call *call, void *unused)
{
    if (call->leaving && call->queue == producer && !strcmp(call->name, "clFlush") &&
        pthread_equal(pthread_self(), caller) && ++flushes < 20)
        pthread_join(spawn(mark_and_query, unused), NULL);
}

/* Prints how often one call, which the argument names, flushed the producer. */
SCENARIO(call_beside_producer)
{
    caller = pthread_self();
    producer = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event produced = step(producer, NULL);
    sim->set_hook(demand_during_flush, NULL);
    if (!strcmp(arguments[0], "status")) {
        status_of(produced);
    } else if (!strcmp(arguments[0], "time")) {
        clGetEventProfilingInfo(produced, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                &(cl_ulong){0}, NULL);
    } else {
        marker(b, produced);
        flush(b);
    }
    printf("%d\n", flushes);
    sim->set_hook(NULL, NULL);
    AWAIT(!sim->unflushed(producer)); /* the other thread's demand is not lost */
    fetch_now(producer, NULL);
}

static void *launch_endless_on_a(void *unused)
{
    launch_endless(a);
    return unused;
}

static void enqueue_during_wait(const struct sim_call *call, void *unused)
{
    bool blocks = !strcmp(call->name, "clFinish") || !strcmp(call->name, "clWaitForEvents");
    if (call->leaving && blocks && !waits++)
        pthread_join(spawn(launch_endless_on_a, unused), NULL);
}

SCENARIO(finish_beside_producer)
{
    marker(b, fetch(a, step(a, NULL)));
    flush(b);
    sim->set_hook(enqueue_during_wait, NULL);
    CL(clFinish(a));
    EXPECT(waits);
}
