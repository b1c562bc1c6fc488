#include "model/callback.h"

#include "base/memory.h"

struct callback *callbacks;

struct callback *callback_add(event_callback function, void *data, const struct need *need,
                              call_site site)
{
    struct callback *callback = allocate(sizeof *callback);
    if (!callback)
        return NULL;
    *callback = (struct callback){.function = function,
                                  .data = data,
                                  .site = site,
                                  .setter = thread_self,
                                  .setter_id = thread_self->id};
    callback->need = *need;
    user_event_hold(callback->need.user);
    if (callback->need.queue)
        callback->need.queue->callbacks++;
    DL_APPEND(callbacks, callback);
    return callback;
}

void callback_start(struct callback *callback, struct thread *runner)
{
    callback->runner = runner;
    callback->stopwatch = (struct stopwatch){0};
    runner->callback = callback;
}

void callback_remove(struct callback *callback)
{
    DL_DELETE(callbacks, callback);
    if (callback->need.queue)
        callback->need.queue->callbacks--;
    user_event_drop(callback->need.user);
    deallocate(callback);
}

void callbacks_after_fork(void)
{
    for (struct callback *callback = callbacks; callback; callback = callback->next)
        callback->inherited = true;
}
