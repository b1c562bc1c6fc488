/* Events' callbacks. */
#include "calls/relay.h"
#include "flush/flush.h"
#include "flush/guess.h"
#include "flush/timer.h"
#include "model/edges.h"

static void run(struct callback *callback, cl_event event, cl_int status)
{
    bool seen = relay_start(callback);
    callback->function(event, status, callback->data);
    if (!seen || PEEK(thread_detours) & DETOUR_OFF)
        return;
    lock();
    if (status == CL_COMPLETE && need_in_sequence(&callback->need))
        edges_finished(&callback->need);
    thread_progress(callback->setter);
    relay_end_and_unlock(callback);
}

static void CL_CALLBACK relay_event(cl_event event, cl_int status, void *callback)
{
    bool delayed = false;
    if (OBSERVED(callback_due) && !(thread_detours & DETOUR_OFF) && !lock_is_mine)
        OBSERVE(callback_due, (callback, status, &delayed, run));
    if (!delayed)
        run(callback, event, status);
}

/* The program may be about to flush, so the command is left to the timer. Returns whether it must
 * be demanded at once instead. */
static bool leave_to_timer_and_unlock(const struct need *need)
{
    struct queue *queue = need->queue;
    /* Where threads take turns, a demand may have been left due. */
    bool takes_turns = queue && queue->driver->operations.takes_turns;
    bool unflushed =
        queue && need->pos > (takes_turns ? queue->demand.flushed : queue->demand.demanded);
    if (unflushed && timer_serves(queue) && (takes_turns || !PEEK(queue->demand.active))) {
        if (takes_turns)
            turns_begin();
        timer_activate(queue);
    }
    unlock();
    return unflushed && guess_callback_is_urgent(queue);
}

cl_int on_clSetEventCallback(struct thread *self, cl_event handle, cl_int status,
                             event_callback function, void *data)
{
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED)
        return BELOW(self, clSetEventCallback)(handle, status, function, data);
    call_site site = thread_command(self).site;
    events_recall(self, 1, &handle);

    /* The callback may release the event, so its record is read first. Any flush comes last, since
     * some drivers run the command in it, and drop a callback that comes after that. */
    lock();
    const struct event *event = event_find(self, handle);
    struct need need = event ? event->need : (struct need){.queue = NULL};
    struct callback *callback = callback_add(self, function, data, &need, site);
    if (callback) {
        OBSERVE(callback_set, (callback, handle));
        function = relay_event;
        data = callback;
    }
    bool is_unset = need.user && !need.user->set; /* so no driver's rules can matter */
    bool urgent = leave_to_timer_and_unlock(&need);

    const struct driver *driver = need.queue ? need.queue->driver
                                  : is_unset ? NULL
                                             : driver_of_event(thread_library(self), handle);
    bool by_rules = driver && driver->operations.set_callback;
    cl_int error = by_rules
                       ? driver->operations.set_callback(driver, handle, status, function, data)
                       : BELOW(self, clSetEventCallback)(handle, status, function, data);

    /* The rules may have run the callback, whose own demands were left due until now. */
    if (error == CL_SUCCESS && (urgent || by_rules)) {
        lock();
        if (urgent)
            demand_queue(need.queue, need.pos);
        flush_and_unlock();
    } else if (error != CL_SUCCESS && callback) {
        lock();
        OBSERVE(callback_ends, (callback));
        callback_remove(callback);
        unlock();
    }
    return error;
}
