/* The model's smallest terms: positions, user events and needs.
 *
 * Everything in model/ needs the lock held, unless it is atomic or says otherwise. Nothing there
 * unlocks or calls a driver. */
#ifndef CLAUTOFLUSH_MODEL_NEED_H
#define CLAUTOFLUSH_MODEL_NEED_H

#include "model/observer.h"
#include "os/lock.h"

/* A queue's commands are numbered as the driver accepts them. A watermark is the position of the
 * last command that it covers. */
typedef uint64_t position;
#define NEVER UINT64_MAX

struct user_event {
    unsigned id;
    unsigned references; /* the program's */
    unsigned links;      /* ours */
    bool being_set;      /* the driver may have been told already */
    bool set;
    cl_int status;
    call_site created_at, set_at;
    cl_event handle;
    cl_context context;
    struct queue *behind; /* the queues whose gate leads straight to it */
};

/* Something to wait for: a command of a queue, or a user event. */
struct need {
    struct queue *queue;
    struct user_event *user;
    position pos;
    uint64_t launches;      /* how many of the commands up to `pos` are kernel launches */
    struct command command; /* with no call, the need is for all the commands up to `pos` */
};

/* For an event that has no record of its own, `pos` is only an upper bound. */
static inline bool need_is_exact(const struct need *need)
{
    return need->command.call != &api_unknown;
}

/* A user event lives while the event table, or any copy of a need, holds it. */
static inline void user_event_hold(struct user_event *user)
{
    if (user)
        user->links++;
}

void user_event_free(struct user_event *user);

static inline void user_event_drop(struct user_event *user)
{
    if (user && --user->links == 0)
        user_event_free(user);
}

#endif
