#include "flush/release.h"

#include "flush/courier.h"
#include "flush/flush.h"
#include "flush/timer.h"

/* Time for the program to wait for the queue's events and read them. */
#define PUT_OFF_MS 5000
#define MOST_PUT_OFF 8 /* each may keep a thread of the driver's */
#define LOOK_MS 50

static struct queue *put_off; /* oldest first */
static unsigned put_off_count;

static void before_release_and_unlock(struct queue *queue)
{
    const struct driver *driver = queue->driver;
    void *state = queue->driver_state;
    queue->driver_state = NULL;
    unlock();
    if (driver->operations.before_release)
        driver->operations.before_release(driver, state);
}

static struct queue *take(struct queue *queue)
{
    DL_DELETE2(put_off, queue, release.prev, release.next);
    put_off_count--;
    queue->release.not_before_ms = 0;
    return queue;
}

static void put_off_release(struct queue *queue, cl_command_queue handle)
{
    queue->release.handle = handle;
    queue->release.not_before_ms = now_ms() + PUT_OFF_MS;
    DL_APPEND2(put_off, queue, release.prev, release.next);
    if (++put_off_count > MOST_PUT_OFF)
        courier_send(take(put_off), false);
    timer_wake();
}

cl_int release_last(struct queue *queue, cl_command_queue handle)
{
    const struct operations *operations = &queue->driver->operations;
    clReleaseCommandQueue_function below = BELOW(thread_self, clReleaseCommandQueue);
    lock();
    flush_await_relocking(queue);
    if (queue->demand.inserting) {
        queue->release.handle = handle;
        unlock();
        return CL_SUCCESS;
    }
    before_release_and_unlock(queue);
    if (!operations->puts_off_release || timer_has_failed() || timer_exit_pause_ms ||
        !operations->puts_off_release(queue, handle))
        return below(handle);
    lock();
    put_off_release(queue, handle);
    unlock();
    return CL_SUCCESS;
}

void release_if_due_relocking(struct queue *queue)
{
    cl_command_queue handle = queue->release.handle;
    if (!handle || queue->demand.inserting || queue->release.not_before_ms ||
        thread_detours & DETOUR_CLOSED)
        return;
    struct submission submission; /* since the release flushes */
    submission_begin(&submission, queue);
    queue->release.handle = NULL;
    before_release_and_unlock(queue);
    queue->driver->api->clReleaseCommandQueue(handle);
    lock();
    submission_end(&submission, false);
}

void releases_pass_on_relocking(cl_context context)
{
    for (struct queue *queue = put_off; queue;) {
        if (context && queue->context != context) {
            queue = queue->release.next;
        } else {
            release_if_due_relocking(take(queue));
            queue = put_off;
        }
    }
}

uint64_t releases_visit(uint64_t now)
{
    while (put_off && put_off->release.not_before_ms <= now)
        courier_send(take(put_off), false);
    return put_off ? LOOK_MS : 0;
}

void releases_forget(void)
{
    while (put_off)
        take(put_off)->release.handle = NULL;
}
