/* Creating, changing, retaining, releasing and flushing queues. */
#include "base/log.h"
#include "calls/calls.h"
#include "findings/audit.h"
#include "flush/flush.h"
#include "model/gate.h"

struct queue *queue_find_uncached(struct thread *self, cl_command_queue handle)
{
    if (!handle)
        return NULL;
    unsigned at = 0;
    while (at < QUEUE_CACHE && self->queues[at]->handle != handle)
        at++;

    struct queue *queue;
    if (at < QUEUE_CACHE) {
        queue = self->queues[at];
    } else {
        lock();
        queue = queue_lookup(handle);
        unlock();
        if (!queue)
            return NULL;
        at--;
    }
    for (; at > 0; at--)
        self->queues[at] = self->queues[at - 1];
    return self->queues[0] = queue;
}

/* Says once per driver, at `info`, that the library is active and by which way in. */
static void announce(struct driver *driver)
{
    KEEP_ERRNO;
    struct message message;
    if (options.log < LOG_INFO || atomic_exchange(&driver->announced, true) ||
        !message_begin(&message, "active"))
        return;
    message_text(&message, "mode %s, by %s, on %s", options_mode_name(),
                 real_by_layer   ? "loader layer"
                 : real_by_dlsym ? "dlsym"
                                 : "exported symbols",
                 driver->name);
    message_string(&message, "mode", options_mode_name());
    message_string(&message, "way", real_by_layer ? "layer" : real_by_dlsym ? "dlsym" : "symbols");
    message_string(&message, "driver", driver->name);
    message_string(&message, "rules", driver->operations.rules);
    message_send(&message);
}

static void add(cl_command_queue handle, struct driver *driver, cl_context context,
                cl_command_queue_properties properties)
{
    if (!driver || properties & CL_QUEUE_ON_DEVICE) /* which the host cannot flush */
        return;
    struct queue *queue = queue_add(handle, driver, &driver->api, context,
                                    properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (queue && options.audits && !audit_queue_created(queue))
        queue_retire(queue);
    else if (queue && (options.mode == MODE_EAGER || options.kernel_dir || out_of_memory ||
                       driver->operations.after_enqueue))
        queue_leave_fast_path(queue);
}

static cl_command_queue created(cl_command_queue handle, struct driver *driver, cl_context context,
                                cl_command_queue_properties properties)
{
    if (driver)
        announce(driver);
    lock();
    struct queue *earlier = queue_lookup(handle);
    if (earlier) /* its last release went past us */
        queue_retire(earlier);
    add(handle, driver, context, properties);
    flush_and_unlock();
    return handle;
}

static cl_command_queue_properties flags_in(const cl_queue_properties *list)
{
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES)
            return list[1];
    return 0;
}

cl_command_queue on_clCreateCommandQueue(UNUSED struct thread *self, cl_context context,
                                         cl_device_id device,
                                         cl_command_queue_properties properties, cl_int *error)
{
    cl_command_queue handle = real.clCreateCommandQueue(context, device, properties, error);
    return handle ? created(handle, driver_of_device(device), context, properties) : NULL;
}

cl_command_queue on_clCreateCommandQueueWithProperties(UNUSED struct thread *self,
                                                       cl_context context, cl_device_id device,
                                                       const cl_queue_properties *properties,
                                                       cl_int *error)
{
    struct driver *driver = driver_of_context(context);
    const union api *api = driver_api(driver, API_clCreateCommandQueueWithProperties);
    cl_command_queue handle =
        api->clCreateCommandQueueWithProperties(context, device, properties, error);
    return handle ? created(handle, driver, context, flags_in(properties)) : NULL;
}

cl_command_queue on_clCreateCommandQueueWithPropertiesKHR(UNUSED struct thread *self,
                                                          cl_context context, cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *error)
{
    struct driver *driver = driver_of_context(context);
    const union api *api = driver_api(driver, API_clCreateCommandQueueWithPropertiesKHR);
    cl_command_queue handle =
        api->clCreateCommandQueueWithPropertiesKHR(context, device, properties, error);
    return handle ? created(handle, driver, context, flags_in(properties)) : NULL;
}

/* A change of order blocks until the queue's commands have completed. */
cl_int on_clSetCommandQueueProperty(struct thread *self, cl_command_queue handle,
                                    cl_command_queue_properties properties, cl_bool enable,
                                    cl_command_queue_properties *before)
{
    struct queue *queue = queue_find(self, handle);
    if (!queue || !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return real.clSetCommandQueueProperty(handle, properties, enable, before);
    lock();
    if (queue->out_of_order != !!enable)
        demand_queue(queue, queue->count.enqueued);
    flush_and_unlock();

    cl_int error = real.clSetCommandQueueProperty(handle, properties, enable, before);

    lock();
    if (error == CL_SUCCESS)
        queue_set_order(queue, enable);
    demand_review(queue);
    flush_and_unlock();
    return error;
}

/* A program can get a queue back from one of its events after the last release that we counted, or
 * from a call that we do not wrap. It is then a new queue to us. */
static void adopt(cl_command_queue handle)
{
    KEEP_ERRNO;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    real.clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    real.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    struct driver *driver = driver_of_queue(handle);
    lock();
    struct queue *queue = queue_lookup(handle);
    if (queue)
        queue_retain(queue);
    else
        add(handle, driver, context, properties);
    flush_and_unlock();
}

cl_int on_clRetainCommandQueue(UNUSED struct thread *self, cl_command_queue handle)
{
    cl_int error = real.clRetainCommandQueue(handle);
    if (error != CL_SUCCESS)
        return error;
    lock();
    struct queue *queue = queue_lookup(handle);
    if (queue)
        queue_retain(queue);
    unlock();
    if (!queue && !out_of_memory)
        adopt(handle);
    return error;
}

/* The last release takes the record out of the table in the same locked section as it counts, so
 * no other thread can find a record with no references. */
cl_int on_clReleaseCommandQueue(struct thread *self, cl_command_queue handle)
{
    lock();
    struct queue *queue = queue_lookup(handle);
    if (!queue) {
        unlock();
        return real.clReleaseCommandQueue(handle);
    }
    struct submission submission;
    submission_begin(&submission, queue);
    struct need whole = queue_whole(queue);
    bool last = queue_release(queue);
    if (options.audits)
        audit_release(queue, last);
    if (last)
        thread_wait_for(self, &whole); /* some drivers wait here */
    if (last && queue->gate.edge)
        demand_context(queue->context);
    flush_and_unlock();

    cl_int error = last ? flush_release(queue, handle) : real.clReleaseCommandQueue(handle);

    /* Whether an earlier release flushes depends on the driver, so it raises no watermark. */
    lock();
    thread_wait_end(self);
    submission_end(&submission, false);
    if (last && options.audits)
        unlock_and_judge_wait(NULL, false);
    flush_and_unlock();
    return error;
}

cl_int on_clFlush(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = queue_find(self, handle);
    if (!queue)
        return real.clFlush(handle);
    const struct operations *operations = &queue->driver->operations;

    lock();
    if (options.audits)
        audit_flush(queue);
    if (operations->defers_flush && operations->defers_flush(queue)) {
        demand_queue(queue, queue->count.enqueued);
        demand_review(queue);
        flush_and_unlock();
        return CL_SUCCESS;
    }
    struct submission submission;
    submission_begin(&submission, queue);
    flush_and_unlock();

    cl_int error = real.clFlush(handle);

    lock();
    submission_end(&submission, error == CL_SUCCESS);
    flush_and_unlock();
    return error;
}
