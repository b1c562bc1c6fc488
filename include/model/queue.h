/* Queue records, by handle.
 *
 * Records are reused but never freed, and positions go on rising across reuse. So a pointer to one
 * is always safe, and whatever still names a dead queue's command finds it finished.
 *
 * Each part of the record has one writer, which its comment names. Anyone may read it. */
#ifndef CLAUTOFLUSH_MODEL_QUEUE_H
#define CLAUTOFLUSH_MODEL_QUEUE_H

#include "base/table.h"
#include "model/launches.h"

struct driver;

/* model/count.h. An enqueue writes it without the lock. */
struct count {
    _Atomic position enqueued;
    _Atomic uint64_t others; /* the commands that are not kernel launches */

    /* Up to here, threads enqueued at the same time, so the driver's order may not be ours. */
    _Atomic position unordered_until;
};

/* model/demand.c */
struct demand {
    atomic_bool active;        /* the timer knows that the queue may hold undemanded commands */
    _Atomic position finished; /* seen to have completed */
    _Atomic uint64_t finished_launches;
    position demanded;  /* with all that it depends on */
    position flushed;   /* given to the driver by a flush that still holds */
    position inherited; /* enqueued before this process was forked */

    unsigned submissions;   /* flushes and waits in progress, ours or the program's */
    unsigned blocked;       /* waits in progress that may hold the driver's lock on the queue */
    position blocked_until; /* those waits flush this much by themselves */
    struct queue *active_prev, *active_next, *due_prev, *due_next;
};

/* "From this position on, the queue needs that." */
struct edge {
    struct need need;
    position from;
    struct command waiter;
    uint64_t serial; /* of the enqueue that added it, which takes it back if it fails */
    bool absorbed;   /* it stands for older edges too, so it is never taken back */
    struct edge *prev, *next;
};

/* model/edges.c */
struct edges {
    struct edge *list;       /* oldest first */
    struct edge *undemanded; /* the first that has not been followed */
    unsigned count, compact_at;
    struct edge *latest; /* while another queue is compacted, its newest edge to this one */
};

/* model/gate.c */
struct gate {
    struct edge *edge;   /* the first that leads, however indirectly, to an unset user event */
    unsigned generation; /* counts the gate's moves */
    bool sent;           /* a gated command may have reached the driver */
    bool doubtful;       /* on the way to the user event, some command may overtake another */
    struct queue *held;  /* the queues whose gate leads to this one, by position */
    struct queue *held_prev, *held_next;

    /* The commands from `from` on stand behind a user event that failed. If a wait has returned
     * since, only those up to `passed` do. */
    struct failure {
        struct user_event *user;
        position from, passed;
        struct command waiter;
    } failure;
};

/* model/event.c: the latest command whose event had to leave the table. */
struct forgotten {
    cl_event handle;
    struct need need;
};

/* flush/flush.c */
struct flushing {
    _Atomic position inserted;    /* covered by a flush of ours */
    unsigned flushes_in_progress; /* ours */
    unsigned failures;            /* in a row */
    bool postponed;               /* it has stood back once for a queue that it depends on */

    /* The program released the queue while we were flushing it. Whoever ends the last flush passes
     * the release on. */
    cl_command_queue release_owed;
};

/* flush/courier.c */
struct delivery {
    bool late;
    struct queue *prev, *next;
};

/* flush/timer.c */
struct timing {
    position seen; /* the timer saw this much at that time */
    uint64_t seen_ms;
    position demanded;  /* by the timer, before anything else did */
    pid_t activated_by; /* the thread that enqueued the oldest command which it has yet to demand */

    /* While the queue waits for a late flush: since when it has stood as it does. */
    uint64_t late_ms, late_state;
    struct queue *late_prev, *late_next;
};

struct queue {
    _Alignas(64) struct count count;

    /* The fast path runs only if this equals the caller's handle. To turn it off, we store a value
     * that no handle can have. */
    _Atomic(void *) fast_handle;
    _Atomic(cl_command_queue) handle; /* NULL once released */
    const union api *api;
    struct driver *driver;
    cl_context context;
    unsigned id, references;
    atomic_bool out_of_order;
    bool spare;

    struct demand demand;
    struct launches launches;
    struct edges edges;
    struct gate gate;
    struct forgotten forgotten;
    struct need opaque; /* calls/enqueue.c: the latest command that waits for what no event shows */
    unsigned callbacks; /* model/callback.c: those on its events that have not returned */

    struct flushing flushing;
    struct delivery delivery;
    struct timing timing;
    void *driver_state;    /* the driver's file in drivers/ */
    struct ledger *ledger; /* findings/ledger.c */

    struct queue *spare_next, *walk_next;
    bool walking;
    cl_command_queue key;
    UT_hash_handle hh;
};

/* A record that matches no handle. */
extern HIDDEN struct queue queue_none;

/* NULL when memory has run out. The handle must have no record. */
struct queue *queue_add(cl_command_queue handle, struct driver *driver, const union api *api,
                        cl_context context, bool out_of_order);
struct queue *queue_lookup(cl_command_queue handle);
struct queue *queue_next(const struct queue *queue); /* the live ones, from NULL to NULL */

void queue_retain(struct queue *queue);
void queue_set_order(struct queue *queue, bool out_of_order);
void queue_leave_fast_path(struct queue *queue);

/* Returns whether that was the program's last reference. The record has then left the table. */
bool queue_release(struct queue *queue);

/* The handle is no longer ours to use. */
void queue_retire(struct queue *queue);

/* Offers a retired record for reuse, once it has no gate and no call is using it. */
void queue_recycle(struct queue *queue);

/* The need for all that the queue holds now. It takes no lock. */
static inline struct need queue_whole(struct queue *queue)
{
    position pos = PEEK(queue->count.enqueued);
    return (struct need){queue, NULL, pos, pos - PEEK(queue->count.others), {NULL, NULL, NULL}};
}

/* Whether the command is known to come after all those with a lower position. */
static inline bool need_in_sequence(const struct need *need)
{
    return need->queue && !PEEK(need->queue->out_of_order) && need_is_exact(need) &&
           need->pos > PEEK(need->queue->count.unordered_until);
}

static inline bool need_has_ended(const struct need *need)
{
    return need->user ? need->user->set : need->pos <= PEEK(need->queue->demand.finished);
}

static inline cl_context need_context(const struct need *need)
{
    return need->user ? need->user->context : need->queue->context;
}

/* A walk keeps its stack in the records, so depth costs nothing. One runs at a time. */
static inline void queue_push(struct queue **stack, struct queue *queue)
{
    if (!queue->walking) {
        queue->walking = true;
        queue->walk_next = *stack;
        *stack = queue;
    }
}

static inline struct queue *queue_pop(struct queue **stack)
{
    struct queue *queue = *stack;
    if (queue) {
        *stack = queue->walk_next;
        queue->walking = false;
    }
    return queue;
}

#endif
