/* The program's callbacks run behind ones of ours, so that we know when a thread is inside one.
 * Ours call the first of these unlocked, and the second locked. */
#ifndef CLAUTOFLUSH_CALLS_RELAY_H
#define CLAUTOFLUSH_CALLS_RELAY_H

#include "calls/calls.h"
#include "drivers/turns.h"
#include "model/callback.h"

/* Returns false if the records are out of reach: in a child that has lost them, or in a signal
 * handler. The callback then runs unseen. */
INLINE bool relay_start(struct callback *callback)
{
    struct thread *self = thread_self;
    if (PEEK(thread_detours) & DETOUR_OFF || lock_is_mine ||
        (self == &thread_nobody && !(self = thread_enrol())))
        return false;
    callback_start(callback, self);
    OBSERVE(callback_begins, (callback));
    return true;
}

INLINE void relay_end_and_unlock(struct callback *callback)
{
    OBSERVE(callback_ends, (callback));
    if (turns_have_begun() && callback->inside_call)
        turn_await_relocking(thread_self, NULL);
    callback_remove(callback);
    unlock();
}

#endif
