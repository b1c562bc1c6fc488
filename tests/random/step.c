/* The OpenCL calls of one step. Behind a failed user event, a driver may refuse a command; its
 * event is then NULL, and the steps that name it do without. */
#include <time.h>

#include "run.h"

#define FAILURE (-1) /* the status of a user event that fails */

static const struct step *step_of(const struct slot *slot)
{
    return &slot->run->plan.steps[slot - slot->run->slots];
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

static cl_int poll_status(cl_event event, bool once)
{
    for (cl_int status;; pause_briefly()) {
        cl_int error =
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (error != CL_SUCCESS)
            return error;
        if (status <= CL_COMPLETE || once)
            return status < 0 ? status : CL_SUCCESS;
    }
}

static cl_int poll_times(cl_event event)
{
    for (cl_ulong end;; pause_briefly()) {
        cl_int error =
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        if (error != CL_PROFILING_INFO_NOT_AVAILABLE)
            return error;
    }
}

/* This races with the driver, as it does in the programs that do it. */
__attribute__((no_sanitize("thread"), noinline)) static void spin(const struct slot *read)
{
    while (*(const volatile uint32_t *)&read->host != step_of(read)->value) {
        if (read->run->options.spinning)
            read->run->options.spinning();
        pause_briefly();
    }
}

static void pace(const struct run *run, int index, bool returned)
{
    if (run->options.pace)
        run->options.pace(index, returned);
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data);

static void launch_link(struct slot *slot)
{
    struct chain *chain = &slot->chain;
    int unflushed_from = step_of(slot)->unflushed_from;
    bool flushes = ++chain->launched < unflushed_from || !unflushed_from;
    cl_event event;
    if (clEnqueueTask(chain->queue, chain->kernel, 0, NULL, &event) ||
        (flushes && clFlush(chain->queue)) ||
        clSetEventCallback(event, CL_COMPLETE, call_back, slot) || clReleaseEvent(event))
        fail("a link of the chain at %d failed", (int)(slot - slot->run->slots));
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data)
{
    (void)event;
    struct slot *slot = data;
    struct run *run = slot->run;
    int index = (int)(slot - run->slots);
    if (status != CL_COMPLETE && !step_of(slot)->doubtful)
        fail("the callback at %d got status %d", index, status);
    if (!slot->chain.launched)
        run->results.of[CALLBACK_STATUS][index] = (uint32_t)status;
    if (slot->chain.launched < step_of(slot)->links) {
        launch_link(slot);
        return;
    }
    bool has_step = index + 1 < run->plan.count && run->plan.steps[index + 1].in_callback;
    if (has_step)
        step_execute(run, index + 1);
    run_announce(run, &run->called_back, index);
    if (has_step) /* the driver still counts the callback as running */
        pace(run, index + 1, true);
}

static cl_int call_on_queue(struct slot *slot, cl_uint count, const cl_event *waits)
{
    const struct step *step = step_of(slot);
    cl_command_queue queue = slot->run->slots[step->queue].queue;
    cl_mem source = run_source(slot->run, step);
    cl_event *event = step->no_event ? NULL : &slot->event;
    const size_t size = sizeof slot->host;
    cl_int error;
    switch (step->op) {
    case KERNEL:
        return clEnqueueNDRangeKernel(queue, slot->kernel, 1, NULL, &(size_t){1}, &(size_t){1},
                                      count, waits, event);
    case WRITE:
        return clEnqueueWriteBuffer(queue, slot->buffer, step->blocking, 0, size, &slot->host,
                                    count, waits, event);
    case READ:
        return clEnqueueReadBuffer(queue, source, step->blocking, 0, size, &slot->host, count,
                                   waits, event);
    case BAD_READ:
        return clEnqueueReadBuffer(queue, source, step->blocking, size, size, &slot->host, count,
                                   waits, event);
    case MAP:
        slot->data = clEnqueueMapBuffer(queue, source, step->blocking, CL_MAP_READ, 0, size, count,
                                        waits, event, &error);
        return error;
    case MARKER:
        return step->opencl_1_1 ? clEnqueueMarker(queue, event)
                                : clEnqueueMarkerWithWaitList(queue, count, waits, event);
    case BARRIER:
        if (step->opencl_1_1)
            return count ? clEnqueueWaitForEvents(queue, count, waits) : clEnqueueBarrier(queue);
        return clEnqueueBarrierWithWaitList(queue, count, waits, event);
    case LAST_RELEASE:
        error = clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
        return clReleaseCommandQueue(queue) | error;
    case FLUSH:
        return clFlush(queue);
    case RETAIN_RELEASE:
        error = clRetainCommandQueue(queue);
        return clReleaseCommandQueue(queue) | error;
    default:
        return clFinish(queue);
    }
}

static cl_int call_on_event(struct slot *slot, const struct slot *object)
{
    const struct step *step = step_of(slot);
    cl_event event = object->event;
    if (!event) {
        if (step->op == CALLBACK)
            call_back(NULL, CL_INVALID_EVENT, slot);
        return CL_INVALID_EVENT;
    }
    switch (step->op) {
    case POLL:
    case QUERY:
        return poll_status(event, step->op == QUERY);
    case POLL_TIMES:
        return poll_times(event);
    case CALLBACK:
        return clSetEventCallback(event, CL_COMPLETE, call_back, slot);
    case SET:
        return clSetUserEventStatus(event, step_of(object)->fails ? FAILURE : CL_COMPLETE);
    default:
        return clReleaseEvent(event);
    }
}

static cl_int call(struct run *run, int index)
{
    const struct step *step = &run->plan.steps[index];
    struct slot *slot = &run->slots[index];
    cl_event waits[MAX_STEPS];
    cl_uint count = 0;
    FOR_EACH (i, step->waits)
        if (run->slots[i].event)
            waits[count++] = run->slots[i].event;
    if (count > 1 && (run->plan.seed + (unsigned)index) % 2) { /* a consumer before its producer */
        cl_event first = waits[0];
        waits[0] = waits[count - 1];
        waits[count - 1] = first;
    }

    cl_int error = CL_SUCCESS;
    if (step->op == NEW_QUEUE)
        slot->queue = run_new_queue(step, run->plan.features);
    else if (step->op == NEW_USER_EVENT)
        slot->event = clCreateUserEvent(run_context(step), &error);
    else if (takes_queue(step))
        error = call_on_queue(slot, count, count ? waits : NULL);
    else if (step->op == WAIT)
        error = clWaitForEvents(count, waits);
    else if (step->op == SPIN)
        spin(&run->slots[step->object]);
    else if (step->op == JOIN)
        run_await(run, &run->returned, ONE(step->object));
    else if (step->op != NOTHING)
        error = call_on_event(slot, &run->slots[step->object]);
    return error;
}

void step_execute(struct run *run, int index)
{
    const struct step *step = &run->plan.steps[index];
    pace(run, index, false);
    cl_int error = call(run, index);

    /* Whether one look already sees a failure depends on when the queue was flushed. */
    bool saw_failure = step->op == QUERY &&
                       (error == FAILURE || error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    run->results.of[RETURN_CODE][index] = saw_failure ? CL_SUCCESS : (uint32_t)error;
    if (!step->doubtful && error != (step->op == BAD_READ ? CL_INVALID_VALUE : CL_SUCCESS))
        fail("step %d, %s, gave %d", index, op_names[step->op], error);
    run_check_data(run, step->checks);
    run_announce(run, &run->returned, index);
    pace(run, index, true);
}
