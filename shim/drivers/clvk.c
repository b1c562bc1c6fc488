/* clvk, which is OpenCL on Vulkan. It batches, and its clFlush returns at once. It has two faults
 * that a program seldom meets unless its queue was flushed early, as by us. */
#include "drivers/rules.h"

/* An event does not keep its queue alive; only an unfinished command does. So once a released queue
 * has drained, a wait for one of its events uses freed memory. */
static bool puts_off_release(struct queue *queue, cl_command_queue handle)
{
    lock();
    bool exposed = queue->demand.inserted > queue->demand.waited && queue->count.last_event &&
                   !drained_by_program(queue);
    unlock();
    return exposed && queue->driver->api->clFlush(handle) == CL_SUCCESS;
}

void clvk_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.puts_off_release = puts_off_release;

    /* For commands that were flushed earlier, clFinish waits with the queue's lock held, so a
     * callback that enqueues there deadlocks. clWaitForEvents does not take that lock. */
    driver->operations.finish = finish_by_marker;
}
