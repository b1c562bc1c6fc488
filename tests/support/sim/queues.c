/* Queues, markers and barriers. */
#include "core.h"

cl_command_queue queue_new(cl_context context, cl_device_id device, const cl_ulong *properties,
                           cl_int *error)
{
    static unsigned created;
    if (!valid(context, CONTEXT))
        return result(NULL, CL_INVALID_CONTEXT, error);
    if (device != &devices[context->object.platform])
        return result(NULL, CL_INVALID_DEVICE, error);
    cl_command_queue queue = object_new(QUEUE, sizeof *queue, context);
    queue->number = ++created;
    for (; properties && *properties; properties += 2)
        if (*properties == CL_QUEUE_PROPERTIES)
            queue->properties = properties[1];
    return result(queue, CL_SUCCESS, error);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *error)
{
    CALL(NULL, NULL);
    return queue_new(context, device, (cl_ulong[]){CL_QUEUE_PROPERTIES, properties, 0}, error);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *error)
{
    CALL(NULL, NULL);
    return queue_new(context, device, properties, error);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, QUERY_PARAMS)
{
    CALL(queue, NULL);
    if (!valid(queue, QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (what) {
    case CL_QUEUE_CONTEXT:
        return ANSWER(void *, queue->object.parent);
    case CL_QUEUE_DEVICE:
        return ANSWER(cl_device_id, &devices[queue->object.platform]);
    case CL_QUEUE_REFERENCE_COUNT:
        return ANSWER(cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(cl_command_queue_properties, queue->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    CALL(queue, NULL);
    return retain(queue, QUEUE, CL_INVALID_COMMAND_QUEUE);
}

static bool flush_is_finish(void)
{
    return settings.runs_in_flush || settings.flush_waits_for_completion;
}

static void flush_as_asked(cl_command_queue queue, bool finishes)
{
    if (settings.one_thread && another_thread_is_in_a_call())
        die("a flush beside another thread's call");
    await_queue_lock(queue);
    hold(queue);
    queue->locks += settings.locks_in_flush;
    (finishes ? finish : flush)(queue);
    if (settings.flush_waits_for_gates)
        await_gates(queue);
    if (settings.locks_in_flush) {
        queue->locks--;
        note_change();
    }
    drop(queue);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    CALL(queue, NULL);
    if (valid(queue, QUEUE) && queue->object.references == 1)
        queue->freed = settings.events_outlive_queue && !queue->commands;
    if (valid(queue, QUEUE) && (!settings.runs_in_flush || queue->object.references == 1))
        flush_as_asked(queue, flush_is_finish() && queue->object.references == 1);
    return release(queue, QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clFlush(cl_command_queue queue)
{
    CALL(queue, NULL);
    cl_int error = check_enqueue(queue, (struct waits){0});
    if (error)
        return error;
    if (settings.failing_flushes) {
        settings.failing_flushes--;
        return CL_OUT_OF_RESOURCES;
    }
    queue->flushes++;
    flush_as_asked(queue, flush_is_finish());
    return CL_SUCCESS;
}

/* NULL once that command has ended and has been released. */
static cl_event last_command(cl_command_queue queue)
{
    cl_event last = queue->last;
    bool exists = last && (last->object.references || last->object.holds);
    return exists && last->serial == queue->last_serial ? last : NULL;
}

static void finish_with_callbacks(cl_command_queue queue)
{
    cl_event command;
    size_t count = 0;
    DL_COUNT(queue->commands, command, count);
    cl_event *commands = allocate(count * sizeof(cl_event)), *next = commands;
    DL_FOREACH (queue->commands, command)
        *next++ = hold(command);
    finish(queue);
    for (next = commands; next < commands + count; drop(*next++))
        while ((*next)->callbacks_owed)
            await_change();
    free(commands);
}

cl_int clFinish(cl_command_queue queue)
{
    CALL(queue, NULL);
    cl_int error = check_enqueue(queue, (struct waits){0});
    if (error)
        return error;
    await_queue_lock(hold(queue));
    cl_event last = settings.finish_returns_error ? hold(last_command(queue)) : NULL;
    bool taken = settings.finish_locks_after_flush && queue->commands && queue->commands->submitted;
    bool locks = settings.finish_holds_lock || taken;
    queue->locks += locks;
    (taken ? finish_with_callbacks : finish)(queue);
    if (locks) {
        queue->locks--;
        note_change();
    }
    error = last ? last->outcome : CL_SUCCESS;
    drop(last);
    drop(queue);
    return error;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *before)
{
    CALL(queue, NULL);
    if (!valid(queue, QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (properties & ~(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE))
        return CL_INVALID_VALUE;
    if (before)
        *before = queue->properties;
    cl_command_queue_properties changes =
        properties & (enable ? ~queue->properties : queue->properties);
    if (changes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        await_queue_lock(queue);
        finish(queue);
    }
    queue->properties ^= changes;
    return CL_SUCCESS;
}

static cl_int order(cl_command_queue queue, struct waits waits, cl_command_type type)
{
    return enqueue(queue, waits, (struct request){.type = type});
}

static cl_int order_as_in_1_2(cl_command_queue queue, struct waits waits, cl_command_type type)
{
    if (settings.only_1_1)
        die("not in OpenCL 1.1");
    return order(queue, waits, type);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAIT_PARAMS)
{
    CALL(queue, NULL);
    return order_as_in_1_2(queue, WAITS, CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAIT_PARAMS)
{
    CALL(queue, NULL);
    return order_as_in_1_2(queue, WAITS, CL_COMMAND_BARRIER);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    CALL(queue, NULL);
    if (valid(queue, QUEUE) && !event && !settings.null_marker)
        return CL_INVALID_VALUE;
    return order(queue, (struct waits){.event = event}, CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    CALL(queue, NULL);
    return order(queue, (struct waits){0}, CL_COMMAND_BARRIER);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    CALL(queue, NULL);
    if (settings.no_wait_for_events)
        die("not implemented");
    if (valid(queue, QUEUE) && (!count || !events))
        return CL_INVALID_VALUE;
    cl_int error = order(queue, (struct waits){count, events, NULL}, CL_COMMAND_BARRIER);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
