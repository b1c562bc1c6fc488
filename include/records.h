/* What the library knows of the program's queues and events.
 *
 * One mutex guards all of it, apart from the fields marked atomic, which an enqueue uses without
 * it. It is never held across a call into the driver, the dynamic linker or the log: callbacks run
 * inside driver calls and call back in. Functions here need it held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_RECORDS_H
#define CLAUTOFLUSH_RECORDS_H

#include "base/lock.h"
#include "base/memory.h"
#include "base/site.h"
#include "base/table.h"
#include "driver.h"

/* A queue's commands are numbered as the driver accepts them. A watermark is the position of the
 * last command that it covers. */
typedef uint64_t position;
#define NEVER UINT64_MAX

/* A call of the program's, as reports name it. */
struct command {
    const char *call;
    call_site site;
    cl_kernel kernel;
};

/* Something to wait for: a queue up to a position, or a user event. */
struct need {
    struct queue *queue;
    position pos;
    struct user_event *user;
    struct command command;
};

/* "From this position on, the queue needs that." */
struct edge {
    struct need need;
    position from;
    struct command waiter;
    uint64_t serial; /* of the enqueue that added it, which takes it back if it fails */
    struct edge *prev, *next;
};

struct user_event {
    unsigned id;
    unsigned references; /* the program's */
    unsigned links;      /* ours */
    bool set;
    cl_event handle;
    cl_context context;
    struct queue *held; /* the queues whose gate it is */
};

/* A kernel launch, kept for hang reports. It is written without the lock, so a reader may see a
 * mix of two launches. `pos` comes last, and nothing is ever followed through these pointers. */
struct launch {
    _Atomic position pos;
    _Atomic(cl_kernel) kernel;
    _Atomic call_site site;
    _Atomic cl_uint dims;
    _Atomic size_t global[3], local[3]; /* 0 where the program gave none */
};

#define HISTORY 16

/* Queue records are reused but never freed, and positions go on rising across reuse. So a pointer
 * to one is always safe, and whatever still names a dead queue's command finds it settled. */
struct queue {
    _Alignas(64) _Atomic(cl_command_queue) handle; /* NULL once released */
    struct driver *driver;
    _Atomic position enqueued;
    _Atomic position finished; /* seen to have completed; never decides a flush */
    atomic_bool active;        /* on the list of queues that may hold work nobody has wanted */
    _Atomic(void *) plain;     /* the handle; or the record, if every enqueue takes the long way */

    /* The first launches above `finished`, and the latest. */
    struct launch launches[2 * HISTORY];

    unsigned id, references;
    cl_context context;
    bool out_of_order;

    position wanted;   /* demanded, with all that it depends on */
    position flushed;  /* given to the driver by a flush that still holds */
    position inserted; /* covered by a flush of ours */
    position tangled;  /* up to here, threads raced, so the driver's order may not be ours */

    struct edge *edges;      /* oldest first */
    struct edge *undemanded; /* the first that has not been followed */
    struct edge *gate;       /* the first that leads, however indirectly, to an unset user event */
    unsigned edge_count;
    unsigned openings; /* counts the gate's moves */

    unsigned watchers; /* flushes and waits in progress, which will include a new command too */
    unsigned blocked;  /* calls in progress that may hold the driver's lock on the queue */
    unsigned pins;     /* flushes of ours in progress */
    pthread_t pinned_by;
    cl_command_queue release_owed; /* the last release, left to the last of the pins */
    unsigned failures;             /* flushes of ours that failed in a row */

    bool held_back;                 /* RUNS_IN_FLUSH: the program's own flush awaits the gate */
    struct checkpoint *checkpoints; /* RUNS_IN_FLUSH */
    cl_event exit_marker;           /* RACES_EXIT: the end of the work that we submitted */

    position timer_pos; /* the timer saw this much at that time */
    uint64_t timer_ms;

    struct streak {
        unsigned count;
        uint64_t since_ms;
        bool reported;
    } fresh_polls; /* markers that were each queried once, and found incomplete */

    /* The program's own flushes and debts, for findings. */
    struct ledger {
        position flushed;
        struct edge *debts;
        unsigned debt_count;
        bool behind_user_event;
        struct need told; /* an unflushed command that this query found complete */
        struct command told_by;
        const struct need *latest; /* during a walk */
    } ledger;

    /* The lists that a queue can be on. */
    struct queue *held; /* heads the queues whose gate leads to this one */
    struct queue *held_prev, *held_next;
    struct queue *active_prev, *active_next;
    struct queue *due_prev, *due_next;
    struct queue *spare_next;
    struct queue *walk_next;
    bool walking;
    cl_command_queue key;
    UT_hash_handle hh;
};

struct event {
    cl_event handle;
    struct need need;
    struct streak polls;
    call_site callback_site; /* of the last clSetEventCallback, or NULL */
    void *callback_data;
    UT_hash_handle hh;
};

/* queues.c */

#define QUEUE_CACHE 4
extern THREAD_LOCAL struct queue *queue_cache[QUEUE_CACHE]; /* never NULL */

struct queue *queue_add(cl_command_queue handle, struct driver *driver, cl_context context,
                        bool out_of_order);
struct queue *queue_lookup(cl_command_queue handle);
struct queue *queue_next(const struct queue *queue); /* the live ones, from NULL to NULL */

/* Without the lock: the live record, or NULL. */
struct queue *queue_find(cl_command_queue handle);

/* The handle is no longer ours to use. The record is reused once its gate is open. */
void queue_retire(struct queue *queue);
void queue_recycle(struct queue *queue);

/* events.c */

extern HIDDEN atomic_uint user_events_unset; /* counted even with no memory for a record */
extern bool user_events_seen;

/* Each replaces what the handle meant before, since drivers reuse handles at once. The first takes
 * the lock itself, and its command in registers. */
void event_add(cl_event handle, struct queue *queue, position pos, const char *call, call_site site,
               cl_kernel kernel);
void event_add_user(cl_event handle, cl_context context, call_site site);
void event_forget(cl_event handle);

/* NULL for an event that was never seen, or needs nothing more from us. */
struct event *event_lookup(cl_event handle);
struct event *event_next(const struct event *event);

static inline cl_context need_context(const struct need *need)
{
    return need->user ? need->user->context : need->queue->context;
}

/* A copy of a need keeps its user event alive between these two. */
void need_hold(const struct need *need);
void need_drop(const struct need *need);

#endif
