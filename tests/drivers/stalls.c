/* Programs that hang without a flush which is easy to miss. */
#include "harm.h"
#include "support/measure.h"

static atomic_int on_ours, on_others;

static void note_flush(const struct sim_call *call, void *unused)
{
    if (!unused && !call->leaving && strcmp(call->name, "clFlush") == 0)
        ++*(on_library_thread() ? &on_ours : &on_others);
}

static void watch_flushes(void)
{
    sim->set_hook(note_flush, NULL);
}

static void expect_flushes_only_on_library_threads(void)
{
    EXPECT(on_ours && !on_others);
}

static cl_event close_gate(cl_command_queue queue)
{
    cl_event gate = new_gate();
    marker(queue, gate);
    watch_flushes();
    return gate;
}

/* Nothing here can run before the gate opens, so no flush is of use, however long it lasts. */
SCENARIO(no_flush_while_gate_is_closed)
{
    cl_event gate = close_gate(a), gated = fetch(a, NULL);
    for (int i = 0; i < SIM_POLLS / 2; i++, usleep(10000))
        status_of(gated);
    EXPECT(!on_ours && !on_others);
    open_gate(gate);
    poll_status(gated);
}

static void overtake_gate(cl_command_queue queue)
{
    cl_event gate = new_gate();
    fetch(queue, gate);
    watch_flushes();
    poll_status(step(queue, NULL));
    expect_flushes_only_on_library_threads();
    open_gate(gate);
    CL(clFinish(queue));
}

SCENARIO(poll_past_gate)
{
    overtake_gate(new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
}

SCENARIO(poll_past_gate_after_change_of_order)
{
    CL(clSetCommandQueueProperty(a, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, NULL));
    overtake_gate(a);
}

SCENARIO(poll_between_gates)
{
    cl_event first = close_gate(a), between = fetch(a, step(a, NULL)), second = close_gate(a);
    open_gate(first);
    poll_status(between);
    expect_flushes_only_on_library_threads();
    open_gate(second);
}

SCENARIO(spin_between_gates)
{
    cl_event first = close_gate(a);
    fetch(a, step(a, NULL));
    cl_event second = close_gate(a);
    open_gate(first);
    AWAIT(fetched == expected);
    expect_flushes_only_on_library_threads();
    open_gate(second);
}

static void CL_CALLBACK go_on(cl_event event, cl_int status, void *calls)
{
    EXPECT(event && status == CL_COMPLETE);
    watch_flushes();
    cl_event done = fetch(c, step(b, NULL));
    status_of(done);
    CL(clSetEventCallback(done, CL_COMPLETE, count_call, calls));
}

SCENARIO(demand_inside_callback)
{
    static atomic_int calls;
    cl_event first = step(a, NULL);
    flush(a);
    CL(clSetEventCallback(first, CL_COMPLETE, go_on, &calls));
    AWAIT(calls);
    expect_flushes_only_on_library_threads();
}

/* The change waits for the queue's commands. */
SCENARIO(change_order_of_consumer)
{
    fetch(b, step(a, NULL));
    CL(clSetCommandQueueProperty(b, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, NULL));
}

static void *produce(void *queue)
{
    return fetch(queue, step(queue, NULL));
}

SCENARIO(poll_after_producer_thread_ended)
{
    void *done;
    pthread_join(spawn(produce, a), &done);
    poll_status(done);
}

static cl_event forgotten(cl_event event)
{
    overflow_event_table(c);
    return event;
}

SCENARIO(poll_forgotten_event)
{
    poll_status(forgotten(fetch(b, step(a, NULL))));
}

SCENARIO(wait_behind_forgotten_event)
{
    cl_event produced = step(a, NULL);
    marker(a, NULL); /* so that it is not the last of its queue to be forgotten */
    fetch_now(b, forgotten(produced));
}

SCENARIO(callback_on_forgotten_event)
{
    static atomic_int calls;
    CL(clSetEventCallback(forgotten(fetch(a, step(a, NULL))), CL_COMPLETE, count_call, &calls));
    AWAIT(calls);
}

SCENARIO(poll_forgotten_event_behind_old_gate)
{
    cl_event gate = new_gate(), done = forgotten(fetch(b, step(a, gate)));
    status_of(done);
    open_gate(gate);
    poll_status(done);
}

/* The queue's record goes at the last release that the library can count. */
SCENARIO(poll_after_gate_of_released_producer)
{
    cl_event gate = new_gate(), done = fetch(b, step(a, gate));
    CL(clReleaseCommandQueue(a));
    status_of(done);
    open_gate(gate);
    poll_status(done);
}

/* The refused command's gate never reaches the driver, so it must hold nothing back. */
SCENARIO(poll_after_refused_gate)
{
    cl_event gate = new_gate();
    cl_uint word;
    EXPECT(clEnqueueReadBuffer(a, data, CL_FALSE, 64, sizeof word, &word, 1, &gate, NULL) ==
           CL_INVALID_VALUE);
    poll_status(fetch(a, step(a, NULL)));
}
