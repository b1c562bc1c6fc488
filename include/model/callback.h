/* The program's callbacks: an event's from clSetEventCallback until it returns, and a memory
 * object's destructor while it runs. */
#ifndef CLAUTOFLUSH_MODEL_CALLBACK_H
#define CLAUTOFLUSH_MODEL_CALLBACK_H

#include "model/thread.h"

struct callback {
    event_callback function; /* NULL for a destructor */
    void *data;              /* for a destructor, its function */
    struct need need; /* with neither a queue nor a user event, if no recorded event leads to it */
    call_site site;
    struct thread *setter; /* which may since have been reused for another thread */
    pid_t setter_id;
    bool inherited; /* it was set before a fork, by the parent */

    struct thread *_Atomic runner;  /* NULL while it is pending */
    struct callback *_Atomic outer; /* the one that was running on that record already */
    bool inside_call;               /* it runs inside that record's call */

    struct callback *prev, *next;
    NOTES(32);
};

/* Oldest first. */
extern HIDDEN struct callback *callbacks;

/* The memory objects that the program has released, and whose destructor callbacks have yet to run.
 * A flush may run those. */
extern HIDDEN unsigned callback_destructors_due;

/* Returns NULL if the callback is to go without a record. A driver never says that it has dropped
 * one, so the records could otherwise grow without bound. */
struct callback *callback_add(struct thread *self, event_callback function, void *data,
                              const struct need *need, call_site site);

/* It is about to run on the calling thread. This needs no lock. */
static inline void callback_start(struct callback *callback, struct thread *self)
{
    POKE(callback->outer, PEEK(self->callback));
    callback->inside_call = PEEK(self->call);
    atomic_store_explicit(&callback->runner, self, memory_order_release);
    atomic_store_explicit(&self->callback, callback, memory_order_release);
}

/* It has returned, perhaps on another thread if it ran on a fibre; or the driver has refused it. */
void callback_remove(struct callback *callback);

/* The callback that makes this record's call, or NULL. */
struct callback *callback_calling(const struct thread *thread);

/* The record of the calls that a running callback makes, or NULL if it has none now. */
struct thread *callback_calls(const struct callback *callback);

static inline bool callback_has_need(const struct callback *callback)
{
    return callback->need.queue || callback->need.user;
}

/* The call that set it. */
static inline struct command callback_origin(const struct callback *callback)
{
    enum api_call call =
        callback->function ? API_clSetEventCallback : API_clSetMemObjectDestructorCallback;
    return (struct command){&api_rows[call], callback->site, NULL};
}

void callbacks_after_fork(void);

#endif
