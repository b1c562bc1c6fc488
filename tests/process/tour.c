/* A forgetful program that needs no timer, and the same program with its flushes. */
#include "work.h"

static bool flushing;
static cl_uint expected;

static void flush(cl_command_queue queue)
{
    if (flushing)
        CL(clFlush(queue));
}

static cl_event produce(cl_command_queue queue, cl_event after)
{
    cl_event event;
    add(queue, after, &event);
    expected++;
    flush(queue);
    return event;
}

static void consume(cl_command_queue queue, cl_event event)
{
    EXPECT(read_counter(queue, event) == expected);
    CL(clReleaseEvent(event));
}

static void pause_between_polls(void)
{
    if (sim)
        sim->poll();
    nap(1);
}

static void through_released_events(void)
{
    cl_command_queue queues[] = {first, new_queue(), second, first};
    cl_event last = NULL;
    for (size_t i = 0; i < COUNT(queues); i++) {
        cl_event next = produce(queues[i], last);
        if (last)
            CL(clReleaseEvent(last));
        last = next;
    }
    consume(second, last);
    CL(clReleaseCommandQueue(queues[1]));
}

static void by_finish(void)
{
    static volatile cl_uint landed;
    cl_event produced = produce(first, NULL);
    add(second, produced, NULL);
    send_counter(second, &landed);
    CL(clFinish(second));
    EXPECT(landed == ++expected);
    CL(clReleaseEvent(produced));
}

static void by_waiting(void)
{
    cl_event produced = produce(first, NULL), last = produce(second, produced);
    CL(clWaitForEvents(1, &last));
    CL(clReleaseEvent(produced));
    consume(second, last);
}

static bool is_complete(cl_event event)
{
    cl_int status;
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status == CL_COMPLETE;
}

static void poll_until_complete(cl_event event)
{
    while (!is_complete(event))
        pause_between_polls();
}

static void by_polling(void)
{
    cl_event event = produce(first, NULL);
    poll_until_complete(event);
    consume(second, event);
}

static void CL_CALLBACK set_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    *(atomic_bool *)flag = true;
}

static void by_callback(void)
{
    atomic_bool called = false;
    cl_event event;
    add(first, NULL, &event);
    expected++;
    CL(clSetEventCallback(event, CL_COMPLETE, set_flag, &called));
    flush(first);
    while (!called)
        pause_between_polls();
    consume(second, event);
}

/* The command before the gate has to end while the gate is shut. */
static void around_a_gate(void)
{
    cl_event gate = new_gate(), before = produce(first, NULL), gated;
    add(first, gate, &gated);
    expected++;
    poll_until_complete(before);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    flush(first);
    consume(second, gated);
    CL(clReleaseEvent(before));
    CL(clReleaseEvent(gate));
}

void tour(bool flushes)
{
    flushing = flushes;
    through_released_events();
    by_finish();
    by_waiting();
    by_polling();
    by_callback();
    around_a_gate();
}

/* tour [flushes] */
int case_tour(void)
{
    set_up();
    tour(arguments[0] != NULL);
    CL(clReleaseCommandQueue(first));
    CL(clReleaseCommandQueue(second));
    return 0;
}

/* On Rusticl, a marker can complete before the other commands of its batch. */
int case_statuses(void)
{
    set_up();
    for (int i = 0; i < 300; i++) {
        cl_event event = produce(first, NULL);
        CL(clFinish(first));
        EXPECT(is_complete(event));
        CL(clReleaseEvent(event));
    }
    return 0;
}
