/* Long-lived programs. Each prints by how many kilobytes its heap grew, once it had settled. */
#include "support/measure.h"
#include "support/stage.h"

#define SETTLING 10000 /* more than the library has records for events */

static void repeat(void (*round)(void))
{
    long before = 0, rounds = strtol(arguments[0], NULL, 10);
    for (long i = -SETTLING; i < rounds; i++) {
        if (i == 0)
            before = heap_kb();
        round();
    }
    printf("%ld\n", heap_kb() - before);
    fetch_now(c, NULL);
}

static cl_device_id devices[2];
static cl_context contexts[2];
static unsigned one_in;

static void use_a_queue(void)
{
    static unsigned count;
    int which = ++count % one_in == 0;
    CL(clReleaseCommandQueue(clCreateCommandQueue(contexts[which], devices[which], 0, NULL)));
}

static void use_two_platforms(unsigned share)
{
    cl_platform_id platforms[2];
    CL(clGetPlatformIDs(2, platforms, NULL));
    for (int i = 0; i < 2; i++) {
        CL(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &devices[i], NULL));
        contexts[i] = clCreateContext(NULL, 1, &devices[i], NULL, NULL, NULL);
    }
    one_in = share;
    repeat(use_a_queue);
}

SCENARIO(queues_on_two_platforms)
{
    use_two_platforms(10);
}

SCENARIO(queues_on_each_platform_in_turn)
{
    use_two_platforms(2);
}

static atomic_int calls;

static void drop_a_request(void)
{
    cl_event request = new_gate();
    CL(clSetEventCallback(request, CL_COMPLETE, count_call, &calls));
    CL(clReleaseEvent(request));
}

SCENARIO(dropped_callbacks)
{
    repeat(drop_a_request);
}

static void drop_a_shared_request(void)
{
    cl_event request = new_gate();
    CL(clRetainEvent(request));
    for (int i = 0; i < 2; i++) {
        CL(clSetEventCallback(request, CL_COMPLETE, count_call, &calls));
        CL(clReleaseEvent(request));
    }
}

SCENARIO(dropped_pairs_of_callbacks)
{
    repeat(drop_a_shared_request);
}

static cl_command_queue gated;
static bool gated_queue_produces;

static void pass_the_gate(void)
{
    cl_command_queue from = gated_queue_produces ? gated : b, to = from == b ? gated : b;
    cl_event written = store(from, NULL);
    flush(from);
    cl_event read = fetch(to, written);
    CL(clWaitForEvents(1, &read));
    CL(clReleaseEvent(written));
    CL(clReleaseEvent(read));
}

/* One command of an out-of-order queue waits for a user event, while the others pass it. */
static void keep_a_gate_closed(void)
{
    cl_event gate = new_gate();
    gated = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    marker(gated, gate);
    repeat(pass_the_gate);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(gated));
}

SCENARIO(traffic_past_a_gate)
{
    gated_queue_produces = true;
    keep_a_gate_closed();
}

SCENARIO(traffic_into_a_gated_queue)
{
    keep_a_gate_closed();
}
