/* The operations of a driver that needs no care, and the small calls that the others share. */
#include "drivers/rules.h"
#include "model/event.h"

static enum flush_plan plan_flush(UNUSED const struct queue *queue)
{
    return FLUSH_HERE;
}

cl_int plain_flush(cl_command_queue handle, UNUSED struct submission *submission)
{
    return real.clFlush(handle);
}

static cl_int finish(UNUSED const struct driver *driver, UNUSED struct queue *queue,
                     cl_command_queue handle)
{
    return real.clFinish(handle);
}

cl_int plain_set_callback(cl_event event, cl_int status, event_callback callback, void *data)
{
    return real.clSetEventCallback(event, status, callback, data);
}

bool plain_wait_flushes_queue(UNUSED const struct queue *queue)
{
    return true;
}

bool flush_blindly_always(void)
{
    return true;
}

bool flush_blindly_if_no_gates(void)
{
    return !user_events_unset;
}

void plain_adapt(struct driver *driver, const char *rules)
{
    struct operations *operations = &driver->operations;
    operations->rules = rules;
    operations->plan_flush = plan_flush;
    operations->flush = plain_flush;
    operations->finish = finish;
}

void plain_drop_workarounds(struct driver *driver)
{
    struct operations known = driver->operations;
    driver->operations = cautious_operations;
    plain_adapt(driver, known.rules);
    driver->operations.has_timer = false;
    driver->operations.wait_flushes_queue = known.wait_flushes_queue;
    driver->operations.enqueue_1_1 = known.enqueue_1_1;
}

cl_event marker_enqueue(const struct driver *driver, cl_command_queue handle)
{
    KEEP_ERRNO;
    cl_event marker;
    cl_int error = driver->has_1_2 ? real.clEnqueueMarkerWithWaitList(handle, 0, NULL, &marker)
                                   : real.clEnqueueMarker(handle, &marker);
    return error == CL_SUCCESS ? marker : NULL;
}

void marker_await(cl_event marker)
{
    KEEP_ERRNO;
    if (marker) {
        real.clWaitForEvents(1, &marker);
        real.clReleaseEvent(marker);
    }
}

cl_int event_status(cl_event event)
{
    cl_int status = CL_QUEUED;
    real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}
