/* The calls that block. */
#include "wait.h"

#include "audit.h"
#include "base/options.h"
#include "calls.h"
#include "extension.h"
#include "flush.h"
#include "watch.h"

/* The last steps before the driver takes over. */
static void enter(struct waiting *wait, struct driver *driver, const struct command *call)
{
    flush_due(call->call);
    watch_start(wait->watch);
    if (driver && driver->traits & RUNS_IN_FLUSH) {
        wait->busy = driver;
        driver->busy++;
    }
}

static void leave(struct waiting *wait)
{
    if (wait->busy)
        wait->busy->busy--;
    watch_end(wait->watch);
}

void wait_begin(struct waiting *wait, struct queue *queue, const struct command *call,
                unsigned flags)
{
    *wait = (struct waiting){.flags = flags, .flush = graph_flush_begin(queue)};
    struct need need = {.queue = queue, .pos = wait->flush.pos + !!(flags & WAIT_ADDS_COMMAND)};
    wait->watch = watch_new(call, 1);
    watch_add(wait->watch, &need);
    if (options.audits) {
        wait->audited = ledger_flush(queue);
        ledger_collect(&need, call, UNFLUSHED_DEPENDENCY);
    }
    if (graph_gated(&need))
        graph_want_context(queue->context);
    if (flags & WAIT_IN_QUEUE) {
        queue->blocked++;
        flush_await(queue);
    }
    enter(wait, queue->driver, call);
}

void wait_end(struct waiting *wait, bool succeeded, position pos)
{
    struct flush *flush = &wait->flush;
    struct queue *queue = flush->queue;
    if (wait->flags & WAIT_IN_QUEUE)
        queue->blocked--;

    /* A higher position means that other threads enqueued meanwhile, perhaps after the flush. */
    if (pos == flush->pos + 1)
        flush->pos = pos;
    bool covers_queue = !(wait->flags & WAIT_ADDS_COMMAND) || !queue->out_of_order;
    if (covers_queue)
        flush->open_pos = flush->pos;
    graph_flush_end(flush, succeeded);
    if (succeeded && covers_queue)
        graph_finished(queue, flush->pos);
    if (options.audits)
        audit_waited(queue, succeeded ? flush->pos : wait->audited, succeeded);
    leave(wait);
}

/* Some drivers' clFinish waits only for commands that no earlier flush has taken. */
static cl_int finish(const struct driver *driver, cl_command_queue handle, bool by_marker)
{
    cl_event marker = by_marker ? driver_marker(driver, handle) : NULL;
    cl_int error = marker && driver->traits & UNSAFE_WAITS ? CL_SUCCESS : real.clFinish(handle);
    if (marker) {
        KEEP_ERRNO;
        if (error == CL_SUCCESS)
            real.clWaitForEvents(1, &marker);
        real.clReleaseEvent(marker);
    }
    return error;
}

cl_int on_clFinish(const void *caller, cl_command_queue handle)
{
    struct queue *queue = queue_find(handle);
    if (!queue || options.mode == MODE_OFF) {
        const struct driver *driver =
            out_of_memory && options.inserts ? driver_of_queue(handle) : NULL;
        return finish(driver, handle, driver != NULL);
    }
    const struct driver *driver = queue->driver;
    bool runs = driver->traits & RUNS_IN_FLUSH;
    bool unsafe = options.inserts && driver->traits & UNSAFE_WAITS;
    struct command call = {"clFinish", site_capture(caller), NULL};

    lock();
    if (runs && driver->busy && pthread_equal(driver->thread, pthread_self())) {
        /* With no loader in between, Oclgrind's clFlush is a call to our clFinish. */
        unlock();
        return real.clFinish(handle);
    }
    struct waiting wait;
    wait_begin(&wait, queue, &call, unsafe ? 0 : WAIT_IN_QUEUE);
    bool by_marker = unsafe || (options.inserts && !runs &&
                                (queue->inserted > queue->finished || flush_overtakes(queue)));
    unlock();

    cl_int error = finish(driver, handle, by_marker);

    lock();
    wait_end(&wait, error == CL_SUCCESS, 0);
    flush_and_unlock(call.call);
    return error;
}

/* Demands the listed events, and returns a driver that they belong to. A list that names one queue
 * is left to the driver's own flush. One that names several is not: Rusticl flushes each queue
 * only when it has finished waiting for the one before. */
static struct driver *want_events(struct waiting *wait, cl_uint count, const cl_event *events)
{
    struct need last = {0};
    bool several = false, gated = false;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        const struct event *event = event_lookup(events[i]);
        if (!event)
            continue;
        const struct need *need = &event->need;
        watch_add(wait->watch, need);
        if (!gated && (gated = graph_gated(need)))
            graph_want_context(need_context(need));
        if (need->user)
            continue;
        several |= last.queue && last.queue != need->queue;
        if (several)
            graph_want(last.queue, last.pos);
        if (several || need->pos > last.pos)
            last = *need;
    }

    if (several) {
        graph_want(last.queue, last.pos);
    } else if (last.queue && last.pos > last.queue->flushed) {
        wait->flush = graph_flush_begin(last.queue);
        /* Oclgrind runs only what the event needs. Others skip the flush if the event has had one.
         */
        bool alone = last.pos <= last.queue->tangled ||
                     (last.queue->out_of_order && last.queue->driver->traits & RUNS_IN_FLUSH);
        wait->flush.pos = wait->flush.open_pos = alone ? 0 : last.pos;
    }
    return last.queue ? last.queue->driver : NULL;
}

cl_int on_clWaitForEvents(const void *caller, cl_uint count, const cl_event *events)
{
    if (!count || !events || options.mode == MODE_OFF)
        return real.clWaitForEvents(count, events);
    struct command call = {"clWaitForEvents", site_capture(caller), NULL};
    extension_adopt(count, events);

    lock();
    struct waiting wait = {.watch = watch_new(&call, count)};
    struct driver *driver = want_events(&wait, count, events);
    bool behind_user_event = options.audits && audit_wait_for_events(count, events, &call);
    enter(&wait, driver, &call);
    unlock();

    cl_int error = real.clWaitForEvents(count, events);

    lock();
    if (wait.flush.queue)
        graph_flush_end(&wait.flush, error == CL_SUCCESS);
    for (cl_uint i = 0; error == CL_SUCCESS && i < count; i++) {
        const struct event *event = event_lookup(events[i]);
        if (event && graph_in_sequence(&event->need))
            graph_finished(event->need.queue, event->need.pos);
    }
    if (behind_user_event)
        audit_passed_user_event();
    leave(&wait);
    flush_and_unlock(call.call);
    return error;
}

/* It waits for any command that may use the pointer, and names no queue. */
cl_int on_clMemBlockingFreeINTEL(const void *caller, cl_context context, void *pointer)
{
    struct driver *driver = driver_of_context(context);
    struct command call = {"clMemBlockingFreeINTEL", site_capture(caller), NULL};
    lock();
    unsigned count = 0;
    for (const struct queue *queue = NULL; (queue = queue_next(queue));)
        count++;
    struct waiting wait = {.watch = watch_new(&call, count)};
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        if (queue->context == context)
            watch_add(wait.watch, &(struct need){.queue = queue, .pos = queue->enqueued});
    if (context)
        graph_want_context(context);
    enter(&wait, driver, &call);
    unlock();

    cl_int error =
        extension_api(driver, API_clMemBlockingFreeINTEL)->clMemBlockingFreeINTEL(context, pointer);

    lock();
    leave(&wait);
    flush_and_unlock(call.call);
    return error;
}
