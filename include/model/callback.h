/* The program's callbacks: an event's from clSetEventCallback until it returns, and a memory
 * object's destructor while it runs. */
#ifndef CLAUTOFLUSH_MODEL_CALLBACK_H
#define CLAUTOFLUSH_MODEL_CALLBACK_H

#include "model/thread.h"

struct callback {
    event_callback function; /* NULL for a destructor */
    void *data;
    struct need need; /* with neither a queue nor a user event, if no recorded event leads to it */
    call_site site;
    struct thread *setter; /* which may since have been reused for another thread */
    pid_t setter_id;
    struct thread *runner; /* NULL while it is pending */
    bool inherited;        /* it was set before a fork, by the parent */

    struct stopwatch stopwatch; /* hangs/watch.c, with the next two */
    bool announced;             /* it has had a report of its own */
    uint64_t announced_since_ms;
    struct held *held; /* findings/held.c */
    struct callback *prev, *next;
};

/* Oldest first. */
extern HIDDEN struct callback *callbacks;

/* Returns NULL when memory has run out. */
struct callback *callback_add(event_callback function, void *data, const struct need *need,
                              call_site site);

/* It is about to run, on a thread record of its own. */
void callback_start(struct callback *callback, struct thread *runner);

/* It has returned, or the driver has refused it. */
void callback_remove(struct callback *callback);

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
