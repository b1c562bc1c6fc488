/* Mesa's Clover. Commands run unflushed. A flush only lets those that have run show as complete,
 * and it is not safe beside another thread's wait. So it is flushed for a query alone. */
#include "drivers/rules.h"

static enum flush_plan plan_flush(UNUSED const struct queue *queue)
{
    return options.mode == MODE_EAGER ? FLUSH_HERE : FLUSH_NEEDLESS;
}

/* Its blocking enqueues flush nothing, and its flushes pass over a command that has yet to run. So
 * this goes by the status, not by the records. Its events keep their queue alive. */
static bool before_query(const struct driver *driver, cl_event event, enum event_state state)
{
    cl_command_queue handle = NULL;
    if (state != EVENT_GATED && event_status(driver, event) == CL_QUEUED)
        driver->api->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
    if (handle)
        driver->api->clFlush(handle);
    return handle;
}

void clover_adapt(struct driver *driver)
{
    plain_adapt(driver);
    struct operations *operations = &driver->operations;
    operations->guesses = GUESS_NEVER;
    operations->plan_flush = plan_flush;
    operations->before_query = before_query;
}
