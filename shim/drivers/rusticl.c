/* Mesa's Rusticl. It batches, and its clFlush returns at once. Its faults depend on the release. */
#include <stdio.h>

#include "base/lock.h"
#include "drivers/rules.h"
#include "model/callback.h"
#include "model/event.h"
#include "model/thread.h"

#define VERSION(major, minor, patch) ((major)*10000 + (minor)*100 + (patch))
#define EXIT_MS 10000

static unsigned version_of(cl_platform_id platform)
{
    cl_device_id device;
    char text[256] = "";
    unsigned major = 0, minor = 0, patch = 0;
    if (real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
        real.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof text - 1, text, NULL);
    sscanf(text, "%4u.%2u.%2u", &major, &minor, &patch);
    return VERSION(major, minor, patch);
}

/* In every release, work goes on after exit has begun to tear down the compiler that it needs. So
 * a queue's driver_state is a marker behind the last work that we submitted, for exit to wait on.
 *
 * A marker behind a failed event fails too, and in 25.0 clFinish would return that error. So none
 * is placed behind a gate, or once any user event has failed. */
static cl_int flush(cl_command_queue handle, struct submission *submission)
{
    struct queue *queue = submission->queue;
    bool cannot_fail = submission->open_pos == submission->pos && !user_events_failed;
    cl_event marker = cannot_fail ? marker_enqueue(queue->driver, handle) : NULL;
    cl_int error = real.clFlush(handle);
    if (!marker)
        return error;
    lock();
    cl_event spent = marker;
    if (!queue->gate.sent || submission->pos == queue->count.enqueued) {
        spent = queue->driver_state;
        queue->driver_state = marker;
    } /* Otherwise another thread's gated command may have got ahead of it. */
    unlock();
    if (spent)
        real.clReleaseEvent(spent);
    return error;
}

static void before_release(void *marker)
{
    if (marker)
        real.clReleaseEvent(marker);
}

/* A callback that calls exit holds up its own queue for good. */
static bool is_held_up_by_caller(const struct queue *queue)
{
    return thread_self->callback && thread_self->callback->need.queue == queue;
}

static cl_event take_marker(const struct driver *driver)
{
    cl_event marker = NULL;
    lock();
    for (struct queue *queue = NULL; !marker && (queue = queue_next(queue));) {
        if (queue->driver == driver && !is_held_up_by_caller(queue)) {
            marker = queue->driver_state;
            queue->driver_state = NULL;
        }
    }
    unlock();
    return marker;
}

/* It polls, because clWaitForEvents would also flush commands that the program has abandoned. */
static void at_exit(const struct driver *driver)
{
    uint64_t deadline = now_ms() + EXIT_MS;
    for (cl_event marker; now_ms() < deadline && (marker = take_marker(driver));) {
        while (event_status(marker) > CL_COMPLETE && now_ms() < deadline)
            sleep_a_moment();
        real.clReleaseEvent(marker);
    }
}

/* Before 23.3, blocking calls hold the queue's lock, and until 23.2.1 clFinish forgets whatever was
 * flushed earlier. clWaitForEvents does neither. */
static cl_int finish_by_marker(const struct driver *driver, UNUSED struct queue *queue,
                               cl_command_queue handle)
{
    cl_event marker = marker_enqueue(driver, handle);
    marker_await(marker);
    return marker ? CL_SUCCESS : real.clFinish(handle);
}

/* It refuses a blocking command whose wait list has failed already, but accepts a non-blocking one.
 * Such a call returns at once, so it can stay as it is. */
static bool splits_blocking(cl_uint wait_count, const cl_event *wait_list)
{
    for (cl_uint i = 0; i < wait_count && wait_list[i]; i++)
        if (event_status(wait_list[i]) < 0)
            return false;
    return true;
}

/* Its own blocking calls wait for each command of the batch. Ours wait for the last, and it may
 * still be marking the others complete. A submitted one has run, so this wait is short. */
static bool catch_up(cl_event event, enum event_state state)
{
    if (state == EVENT_FINISHED && event_status(event) == CL_SUBMITTED)
        real.clWaitForEvents(1, &event);
    return false;
}

/* For some releases a flush locks the events that its commands wait for, while a callback still
 * runs under its event's lock. */
static enum flush_plan plan_flush_outside_callbacks(const struct queue *queue)
{
    return thread_self->in_callback || queue->callbacks ? FLUSH_ELSEWHERE : FLUSH_HERE;
}

void rusticl_adapt(struct driver *driver)
{
    unsigned version = version_of(driver->platform);
    struct operations *operations = &driver->operations;
    plain_adapt(driver, "rusticl");
    operations->flush = flush;
    operations->before_release = before_release;
    operations->at_exit = at_exit;
    operations->enqueue_1_1 = enqueue_1_1_without_wait;
    if (version < VERSION(23, 3, 0)) {
        operations->rules = "rusticl-unsafe-waits";
        operations->finish = finish_by_marker;
        operations->splits_blocking = splits_blocking;
        operations->before_query = catch_up;
    } else if (version < VERSION(24, 0, 9) || version == VERSION(24, 1, 0)) {
        operations->rules = "rusticl-locked-callbacks";
        operations->plan_flush = plan_flush_outside_callbacks;
    }
}
