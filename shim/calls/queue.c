/* Creating, changing, retaining, releasing and flushing queues. */
#include "calls/calls.h"
#include "flush/flush.h"
#include "flush/release.h"
#include "log/log.h"
#include "log/variables.h"
#include "model/gate.h"

/* The host cannot flush a queue on the device, and Adreno's recording queues run nothing. */
#define QUEUE_RECORDS_QCOM (1U << 30)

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

/* Says once per driver, at `notice`, that the library is active and by which way in. */
static void announce(struct driver *driver)
{
    KEEP_ERRNO;
    struct message message;
    if (options.log < LOG_NOTICE || atomic_exchange(&driver->announced, true) ||
        !message_begin(&message, "active"))
        return;
    static const char *const words[] = {
        [BY_SYMBOL] = "exported symbols", [BY_DLSYM] = "dlsym", [BY_LAYER] = "loader layer"};
    static const char *const ways[] = {
        [BY_SYMBOL] = "symbols", [BY_DLSYM] = "dlsym", [BY_LAYER] = "layer"};
    message_text(&message, "version " VERSION ", mode %s, by %s, on %s", options_mode_name(),
                 words[driver->reached], driver->name);
    message_string(&message, "version", VERSION);
    message_string(&message, "mode", options_mode_name());
    message_string(&message, "way", ways[driver->reached]);
    message_string(&message, "driver", driver->name);
    message_string(&message, "rules", rule_names[driver->rules]);
    message_send(&message);
}

static void add(cl_command_queue handle, struct driver *driver, cl_context context,
                cl_command_queue_properties properties)
{
    if (!driver || properties & (CL_QUEUE_ON_DEVICE | QUEUE_RECORDS_QCOM))
        return;
    struct queue *queue = queue_add(handle, driver, &driver->spare_queues, context,
                                    properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!queue)
        return;
    queue->never_plain = options.mode == MODE_EAGER || options.mode == MODE_SERIAL ||
                         options.flush_every || out_of_memory || driver->operations.after_enqueue ||
                         OBSERVED(launching) || OBSERVED(enqueued);
    OBSERVE(queue_created, (queue));
}

static cl_command_queue created(const struct thread *self, cl_command_queue handle,
                                cl_context context, cl_device_id device,
                                cl_command_queue_properties properties)
{
    if (!handle)
        return NULL;
    struct driver *driver = driver_of_device(thread_library(self), device);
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

cl_command_queue on_clCreateCommandQueue(struct thread *self, cl_context context,
                                         cl_device_id device,
                                         cl_command_queue_properties properties, cl_int *error)
{
    cl_command_queue handle = BELOW(self, clCreateCommandQueue)(context, device, properties, error);
    return created(self, handle, context, device, properties);
}

cl_command_queue on_clCreateCommandQueueWithProperties(struct thread *self, cl_context context,
                                                       cl_device_id device,
                                                       const cl_queue_properties *properties,
                                                       cl_int *error)
{
    cl_command_queue handle =
        BELOW(self, clCreateCommandQueueWithProperties)(context, device, properties, error);
    return created(self, handle, context, device, handle ? flags_in(properties) : 0);
}

cl_command_queue on_clCreateCommandQueueWithPropertiesKHR(struct thread *self, cl_context context,
                                                          cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *error)
{
    cl_command_queue handle =
        BELOW(self, clCreateCommandQueueWithPropertiesKHR)(context, device, properties, error);
    return created(self, handle, context, device, handle ? flags_in(properties) : 0);
}

/* A change of order blocks until the queue's commands have completed. */
cl_int on_clSetCommandQueueProperty(struct thread *self, cl_command_queue handle,
                                    cl_command_queue_properties properties, cl_bool enable,
                                    cl_command_queue_properties *before)
{
    struct queue *queue = queue_find(self, handle);
    if (!queue || !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return BELOW(self, clSetCommandQueueProperty)(handle, properties, enable, before);
    lock();
    if (queue->out_of_order != !!enable)
        demand_queue(queue, queue->count.enqueued);
    flush_and_unlock();

    cl_int error = BELOW(self, clSetCommandQueueProperty)(handle, properties, enable, before);

    lock();
    if (error == CL_SUCCESS)
        queue_set_order(queue, enable);
    demand_mark_due(queue);
    flush_and_unlock();
    return error;
}

/* A program can get a queue back from one of its events after the last release that we counted, or
 * from a call that we do not wrap. It is then a new queue to us. */
static void adopt(struct library *library, cl_command_queue handle)
{
    KEEP_ERRNO;
    struct driver *driver = driver_of_queue(library, handle);
    if (!driver)
        return;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    library->api.clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    library->api.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                       NULL);
    lock();
    struct queue *queue = queue_lookup(handle);
    if (queue)
        queue_retain(queue);
    else
        add(handle, driver, context, properties);
    flush_and_unlock();
}

cl_int on_clRetainCommandQueue(struct thread *self, cl_command_queue handle)
{
    cl_int error = BELOW(self, clRetainCommandQueue)(handle);
    if (error != CL_SUCCESS)
        return error;
    lock();
    struct queue *queue = queue_lookup(handle);
    if (queue)
        queue_retain(queue);
    unlock();
    if (!queue && !out_of_memory)
        adopt(thread_library(self), handle);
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
        return BELOW(self, clReleaseCommandQueue)(handle);
    }
    struct submission submission;
    submission_begin(&submission, queue);
    struct need whole = queue_whole(queue);
    bool last = queue_release(queue);
    OBSERVE(queue_released, (queue, last));
    if (last)
        thread_wait_for(self, &whole); /* some drivers wait here */
    if (last && queue->gate.edge)
        demand_context(queue->context);
    flush_and_unlock();

    cl_int error = last ? release_last(queue, handle) : BELOW(self, clReleaseCommandQueue)(handle);

    /* Whether an earlier release flushes depends on the driver, so it raises no watermark. */
    lock();
    thread_wait_end(self);
    submission_end(&submission, false);
    if (last)
        OBSERVE(wait_ends, (self, false));
    flush_and_unlock();
    return error;
}

void queue_recycle_unlocked(struct queue *queue)
{
    lock();
    queue_recycle(queue);
    unlock();
}

static NOINLINE cl_int flush_with_inputs(struct thread *self, struct queue *queue,
                                         cl_command_queue handle)
{
    const struct operations *operations = &queue->driver->operations;
    lock();
    OBSERVE(queue_flushed, (queue));
    if (operations->defers_flush && operations->defers_flush(queue)) {
        demand_queue(queue, queue->count.enqueued);
        demand_mark_due(queue);
        flush_and_unlock();
        return CL_SUCCESS;
    }
    struct submission submission;
    submission_begin(&submission, queue);
    flush_and_unlock();

    cl_int error = BELOW(self, clFlush)(handle);

    lock();
    submission_end(&submission, error == CL_SUCCESS);
    flush_and_unlock();
    return error;
}

cl_int on_clFlush(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = queue_find(self, handle);
    if (!queue)
        return BELOW(self, clFlush)(handle);
    position pos = queue->count.enqueued;
    if (!submission_begin_plain(queue, pos))
        return flush_with_inputs(self, queue, handle);
    cl_int error = BELOW(self, clFlush)(handle);
    queue_end_plain(queue, error == CL_SUCCESS ? pos : 0);
    return error;
}
