/* Creating, retaining, releasing and flushing queues. */
#include "audit.h"
#include "base/options.h"
#include "calls.h"
#include "extension.h"
#include "flush.h"
#include "life.h"

static cl_command_queue created(cl_command_queue handle, struct driver *driver, cl_context context,
                                cl_command_queue_properties properties)
{
    /* The host cannot flush a queue that lives on the device. */
    if (handle && driver && !(properties & CL_QUEUE_ON_DEVICE)) {
        life_announce(driver);
        lock();
        queue_add(handle, driver, context, properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        flush_and_unlock("clCreateCommandQueue");
    }
    return handle;
}

static cl_command_queue_properties flags_in(const cl_queue_properties *list)
{
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES)
            return list[1];
    return 0;
}

cl_command_queue on_clCreateCommandQueue(UNUSED const void *caller, cl_context context,
                                         cl_device_id device,
                                         cl_command_queue_properties properties, cl_int *error)
{
    cl_command_queue handle = real.clCreateCommandQueue(context, device, properties, error);
    return handle ? created(handle, driver_of_device(device), context, properties) : NULL;
}

cl_command_queue on_clCreateCommandQueueWithProperties(UNUSED const void *caller,
                                                       cl_context context, cl_device_id device,
                                                       const cl_queue_properties *properties,
                                                       cl_int *error)
{
    struct driver *driver = driver_of_context(context);
    cl_command_queue handle =
        driver_api(driver)->clCreateCommandQueueWithProperties(context, device, properties, error);
    return handle ? created(handle, driver, context, flags_in(properties)) : NULL;
}

cl_command_queue on_clCreateCommandQueueWithPropertiesKHR(UNUSED const void *caller,
                                                          cl_context context, cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *error)
{
    struct driver *driver = driver_of_context(context);
    const union api *api = extension_api(driver, API_clCreateCommandQueueWithPropertiesKHR);
    cl_command_queue handle =
        api->clCreateCommandQueueWithPropertiesKHR(context, device, properties, error);
    return handle ? created(handle, driver, context, flags_in(properties)) : NULL;
}

cl_int on_clRetainCommandQueue(UNUSED const void *caller, cl_command_queue handle)
{
    cl_int error = real.clRetainCommandQueue(handle);
    lock();
    struct queue *queue = queue_lookup(handle);
    if (queue && error == CL_SUCCESS)
        queue->references++;
    unlock();
    return error;
}

/* Makes a call that flushes the queue. Enter locked; it returns locked. */
static cl_int call_that_flushes(cl_int(CL_API_CALL *call)(cl_command_queue), struct driver *driver,
                                cl_command_queue handle)
{
    bool runs = driver->traits & RUNS_IN_FLUSH;
    driver->busy += runs;
    unlock();
    cl_int error = call(handle);
    lock();
    driver->busy -= runs;
    return error;
}

cl_int on_clReleaseCommandQueue(UNUSED const void *caller, cl_command_queue handle)
{
    const char *name = "clReleaseCommandQueue";
    lock();
    struct queue *queue = queue_lookup(handle);
    if (!queue) {
        unlock();
        return real.clReleaseCommandQueue(handle);
    }
    struct driver *driver = queue->driver;
    bool last = --queue->references == 0;
    if (options.audits)
        audit_release_queue(queue, last);

    /* Whether an earlier release flushes depends on the driver, so it raises no watermark. */
    struct flush flush = graph_flush_begin(queue);
    if (last) {
        if (queue->gate) /* some drivers wait here */
            graph_want_context(queue->context);
        queue->blocked++;
    }
    flush_due(name);

    bool handed_over = false;
    if (last) {
        flush_await(queue);
        queue->blocked--;
        handed_over = queue->pins;
        if (handed_over)
            queue->release_owed = handle;
        queue_retire(queue);
        flush_forget(queue);
    }
    cl_int error =
        handed_over ? CL_SUCCESS : call_that_flushes(real.clReleaseCommandQueue, driver, handle);
    graph_flush_end(&flush, false);
    flush_and_unlock(name);
    return error;
}

cl_int on_clFlush(UNUSED const void *caller, cl_command_queue handle)
{
    struct queue *queue = queue_find(handle);
    if (!queue || options.mode == MODE_OFF)
        return real.clFlush(handle);

    lock();
    if (options.audits)
        ledger_flush(queue);
    cl_int error = CL_SUCCESS;
    if (options.inserts && queue->driver->traits & RUNS_IN_FLUSH &&
        (queue->gate || (out_of_memory && user_events_unset))) {
        /* The driver would spin here on a user event that this thread may be about to set. */
        queue->held_back = true;
        graph_want(queue, queue->enqueued);
    } else {
        struct flush flush = graph_flush_begin(queue);
        flush_due("clFlush");
        error = call_that_flushes(real.clFlush, queue->driver, handle);
        graph_flush_end(&flush, error == CL_SUCCESS);
    }
    flush_and_unlock("clFlush");
    return error;
}
