/* Mesa's Rusticl. It batches, and its clFlush returns at once. Its faults depend on the release. */
#include <stdio.h>

#include "drivers/rules.h"
#include "model/callback.h"

#define RELEASE(major, minor, patch) ((major)*10000 + (minor)*100 + (patch))

enum rules rusticl_rules(const union api *api, cl_device_id device)
{
    char text[256] = "";
    unsigned major = 0, minor = 0, patch = 0;
    api->clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof text - 1, text, NULL);
    sscanf(text, "%4u.%2u.%2u", &major, &minor, &patch);
    unsigned version = RELEASE(major, minor, patch);
    if (version < RELEASE(23, 3, 0))
        return RULES_rusticl_unsafe_waits;
    if (version < RELEASE(24, 0, 9) || version == RELEASE(24, 1, 0))
        return RULES_rusticl_locked_callbacks;
    return RULES_rusticl;
}

void rusticl_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.enqueue_1_1 = enqueue_1_1_without_wait;
}

/* In the older releases a callback runs under its event's lock, which a query takes too. */
static bool query_may_deadlock(const struct queue *queue)
{
    return queue_has_callbacks(queue) || (queue->edges.list && callbacks) ||
           callback_destructors_due;
}

/* For some releases a flush locks the events that its commands wait for, while a callback still
 * runs under its event's lock. */
static enum flush_plan plan_flush_outside_callbacks(const struct queue *queue)
{
    return thread_in_callback(thread_self) || queue_has_callbacks(queue) ? FLUSH_ELSEWHERE
                                                                         : FLUSH_HERE;
}

void rusticl_locked_callbacks_adapt(struct driver *driver)
{
    rusticl_adapt(driver);
    driver->operations.plan_flush = plan_flush_outside_callbacks;
    driver->operations.query_may_deadlock = query_may_deadlock;
}

/* It refuses a blocking command whose wait list has failed already, but accepts a non-blocking one.
 * Such a call returns at once, so it can stay as it is. */
static bool splits_blocking(const struct driver *driver, cl_uint wait_count,
                            const cl_event *wait_list)
{
    for (cl_uint i = 0; i < wait_count && wait_list[i]; i++)
        if (event_status(driver, wait_list[i]) < 0)
            return false;
    return true;
}

/* Its own blocking calls wait for each command of the batch. Ours wait for the last, and it may
 * still be marking the others complete. A submitted one has run, so this wait is short.
 *
 * A callback runs under its event's lock, which a status query takes. So we ask only where the
 * program is about to, and never wait on the thread that does the marking. */
static bool catch_up(const struct driver *driver, cl_event event, enum event_state state)
{
    bool is_safe = PEEK(thread_self->call) == &api_rows[API_clGetEventInfo] &&
                   !thread_in_callback(thread_self);
    if (state == EVENT_FINISHED && is_safe && event_status(driver, event) == CL_SUBMITTED)
        driver->api->clWaitForEvents(1, &event);
    return false;
}

/* A flush can run a buffer's destructor callback on the caller, which may hold that callback's
 * lock. So the flush before a gated command, which nothing has demanded, is then left out. */
static enum flush_plan plan_flush_beside_destructors(const struct queue *queue)
{
    const struct api_row *call = PEEK(thread_self->call);
    bool before_gate = call && call->kind >= KIND_COMMAND && !demand_is_unmet(queue);
    return before_gate && callback_destructors_due ? FLUSH_NOT_YET : FLUSH_HERE;
}

/* Before 23.3, blocking calls hold the queue's lock, and until 23.2.1 clFinish forgets whatever was
 * flushed earlier. clWaitForEvents does neither. */
void rusticl_unsafe_waits_adapt(struct driver *driver)
{
    rusticl_adapt(driver);
    driver->operations.plan_flush = plan_flush_beside_destructors;
    driver->operations.finish = finish_by_marker;
    driver->operations.splits_blocking = splits_blocking;
    driver->operations.query_may_deadlock = query_may_deadlock;
    driver->operations.before_query = catch_up;
}
