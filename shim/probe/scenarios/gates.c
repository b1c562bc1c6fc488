/* User events. */
#include "stage.h"

static void *open_when_fetched(void *gate)
{
    AWAIT(fetched == expected);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* No event links the gate to the queue whose work opens it. */
SCENARIO(wait_for_gate)
{
    needs(TRANSFERS);
    cl_event gate = new_gate();
    fetch(a, step(a, NULL));
    pthread_t opener = spawn(open_when_fetched, gate);
    CL(clWaitForEvents(1, &gate));
    pthread_join(opener, NULL);
}

SCENARIO(finish_behind_gate)
{
    needs(TRANSFERS);
    cl_event gate = new_gate();
    fetch(a, step(a, NULL));
    marker(b, gate);
    pthread_t opener = spawn(open_when_fetched, gate);
    CL(clFinish(b));
    pthread_join(opener, NULL);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    EXPECT(event && status == CL_COMPLETE);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

SCENARIO(callback_opens_gate)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, open_gate, gate));
    fetch_now(b, gate);
}

/* A gated command would hold back its whole batch. */
SCENARIO(poll_before_gate)
{
    cl_event gate = new_gate(), first = step(a, NULL);
    step(a, gate);
    poll_status(first);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(a, NULL);
}

/* Valid, but a flush does not last on Clover, and spins on Oclgrind. */
SCENARIO(flush_then_open_gate)
{
    cl_event gate = new_gate(), done = fetch(a, step(a, gate));
    flush(a);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    poll_status(done);
}

SCENARIO(callback_behind_gate)
{
    static atomic_int calls;
    cl_event gate = new_gate();
    CL(clSetEventCallback(fetch(b, step(a, gate)), CL_COMPLETE, count_call, &calls));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    AWAIT(calls);
}
