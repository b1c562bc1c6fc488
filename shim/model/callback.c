#include "model/callback.h"

#include "log/options.h"
#include "os/memory.h"

/* A mode that only checks must judge every callback, and may take the memory for that. */
#define MOST_RECORDS 8192

struct callback *callbacks;
unsigned callback_destructors_due;
static struct callback *spare;
static unsigned records;

static struct callback *new_record(void)
{
    struct callback *callback = spare;
    if (callback)
        spare = callback->next;
    else if ((records < MOST_RECORDS || !options.inserts) &&
             (callback = allocate(sizeof *callback)))
        records++;
    return callback;
}

struct callback *callback_add(struct thread *self, event_callback function, void *data,
                              const struct need *need, call_site site)
{
    ASSERT_LOCKED();
    struct queue *queue = need->queue;
    struct callback *callback = new_record();
    if (!callback) {
        if (queue && need->pos > queue->unrecorded_callback)
            queue->unrecorded_callback = need->pos;
        return NULL;
    }
    callback->function = function;
    callback->data = data;
    callback->need = *need;
    callback->site = site;
    callback->setter = self;
    callback->setter_id = self->id;
    callback->inherited = false;
    POKE(callback->runner, NULL);
    memset(&callback->notes, 0, sizeof callback->notes);
    user_event_hold(need->user);
    if (queue)
        queue->callbacks++;
    DL_APPEND(callbacks, callback);
    return callback;
}

/* Fibres may end their callbacks in any order, and after the thread that began them has ended. */
static void stop(struct callback *callback, struct thread *runner)
{
    struct callback *_Atomic *link = &runner->callback;
    while (PEEK(*link) && PEEK(*link) != callback)
        link = &PEEK(*link)->outer;
    if (PEEK(*link))
        POKE(*link, PEEK(callback->outer));
}

void callback_remove(struct callback *callback)
{
    ASSERT_LOCKED();
    if (PEEK(callback->runner))
        stop(callback, PEEK(callback->runner));
    DL_DELETE(callbacks, callback);
    if (callback->need.queue)
        callback->need.queue->callbacks--;
    user_event_drop(callback->need.user);
    LL_PREPEND(spare, callback);
}

struct callback *callback_calling(const struct thread *thread)
{
    struct callback *callback = thread->callback;
    while (callback && callback->inside_call)
        callback = callback->outer;
    return callback ? callback : thread->outer->callback;
}

struct thread *callback_calls(const struct callback *callback)
{
    ASSERT_LOCKED();
    struct thread *thread = callback->inside_call ? threads : callback->runner;
    while (callback->inside_call && thread && thread->outer != callback->runner)
        thread = thread->next;
    return thread;
}

void callbacks_after_fork(void)
{
    ASSERT_LOCKED();
    for (struct callback *callback = callbacks; callback; callback = callback->next)
        callback->inherited = true;
}
