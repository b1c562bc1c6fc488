/* Programs that pause for long enough that the timer flushes for their callback. Each is right
 * without the library. */
#include "harm.h"

static atomic_int begun, calls;
static cl_event gate;

/* Without the library nothing begins until the program flushes. */
static void pause_after(void(CL_CALLBACK *callback)(cl_event, cl_int, void *))
{
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, callback, &calls));
    for (int ms = 0; ms < 1000 && !begun; ms++)
        usleep(1000);
}

static void CL_CALLBACK take_long(cl_event event, cl_int status, void *count)
{
    begun = true;
    usleep(400000);
    count_call(event, status, count);
}

SCENARIO(finish_during_slow_callback)
{
    pause_after(take_long);
    CL(clFinish(a));
    EXPECT(calls);
    fetch_now(a, NULL);
}

static void CL_CALLBACK ask_then_open(cl_event event, cl_int status, void *count)
{
    take_long(event, status, count);
    status_of(event);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

SCENARIO(blocking_read_during_slow_callback)
{
    gate = new_gate();
    pause_after(ask_then_open);
    if (!begun)
        flush(a);
    fetch_now(b, gate);
}

static void CL_CALLBACK use_much_stack(cl_event event, cl_int status, void *count)
{
    volatile char locals[3 << 20];
    for (size_t at = sizeof locals; at; at -= 1024)
        locals[at - 1] = 1;
    count_call(event, status, count);
    begun = locals[sizeof locals - 1];
}

SCENARIO(callback_with_large_locals)
{
    pause_after(use_much_stack);
    CL(clFinish(a));
    EXPECT(calls);
    fetch_now(a, NULL);
}

static atomic_bool stopped;

static void CL_CALLBACK go_on(cl_event event, cl_int status, void *count)
{
    begun = true;
    count_call(event, status, count);
    if (!stopped)
        CL(clSetEventCallback(marker(a, NULL), CL_COMPLETE, go_on, count));
}

SCENARIO(calls_beside_an_endless_chain)
{
    pause_after(go_on);
    for (int i = 0; i < 2000; i++)
        marker(b, NULL);
    stopped = true;
    CL(clFinish(a));
    fetch_now(a, NULL);
}
