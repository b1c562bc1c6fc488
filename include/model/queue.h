/* Queue records, by handle.
 *
 * Records are reused but never freed, and positions go on rising across reuse. So a pointer to one
 * is always safe, and whatever still names a dead queue's command finds it finished.
 *
 * Each part of the record belongs to the module that its comment names. Anyone may read it. */
#ifndef CLAUTOFLUSH_MODEL_QUEUE_H
#define CLAUTOFLUSH_MODEL_QUEUE_H

#include "model/need.h"
#include "os/table.h"

struct driver;

/* model/count.h. An enqueue writes it without the lock. */
struct count {
    _Atomic position enqueued;
    _Atomic uint64_t others; /* the commands that are not kernel launches */

    /* Up to here, threads enqueued at the same time, so the driver's order may not be ours. */
    _Atomic position unordered_until;
    _Atomic position last_event; /* the latest command that has an event */
};

enum flush_reason {
    FOR_WAIT,
    FOR_QUERY,
    FOR_CALLBACK,
    FOR_TIMER,
    FOR_PRECAUTION, /* nothing was seen to wait: a user event, a signal, or what an option asks */
    FLUSH_REASONS
};

/* model/demand.h. A plain submission writes the atomic fields without the lock. */
struct demand {
    atomic_bool active;        /* the timer knows that the queue may hold undemanded commands */
    _Atomic position finished; /* seen to have completed */
    _Atomic uint64_t finished_launches;
    _Atomic position waited;   /* the program has waited for this much on this queue */
    _Atomic position inserted; /* covered by a flush of ours */
    enum flush_reason reason;  /* for the latest demand */
    _Atomic position demanded; /* with all that it depends on */
    _Atomic position flushed;  /* given to the driver by a flush that still holds */
    position inherited;        /* enqueued before this process was forked */

    atomic_uint submissions;     /* flushes and waits in progress, ours or the program's */
    unsigned inserting;          /* the flushes of ours among those */
    atomic_uint by_program;      /* counts the program's that have begun */
    unsigned by_program_before;  /* that count, when our latest began */
    _Atomic position submitting; /* the latest to begin covers this much */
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
    atomic_uint count;
    unsigned compact_at;
    struct edge *kept; /* while another queue is compacted, the edge to this one that it keeps */
};

/* model/gate.c */
struct gate {
    struct edge *edge;    /* the first that leads, however indirectly, to an unset user event */
    unsigned generation;  /* counts the gate's moves */
    bool sent;            /* a gated command may have reached the driver */
    bool doubtful;        /* on the way to the user event, some command may overtake another */
    struct queue *behind; /* the queues whose gate leads to this one, by position */
    struct queue *behind_prev, *behind_next;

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
    uint64_t last_ms;  /* when we last flushed it */
    uint64_t round;    /* of the call that did */
    unsigned failures; /* in a row */
    bool postponed;    /* it has stood back once for a queue that it depends on */
};

/* flush/release.c: the program's last release, while we are keeping it from the driver. */
struct release {
    cl_command_queue handle;
    uint64_t not_before_ms;
    struct queue *prev, *next;
};

/* flush/courier.c */
struct delivery {
    bool late;
    uint64_t ticket;
    struct queue *prev, *next;
};

/* flush/guess.c */
struct guess {
    position oldest, newest; /* the counts at which unflushed work was first and last seen */
    uint64_t oldest_ms, newest_ms;
    unsigned releases;      /* guess_releases, when it was first seen */
    unsigned rises;         /* the times that it has been seen to grow */
    position demanded;      /* by the timer, before anything else did */
    position left_to_timer; /* by rules under which it serves only callbacks */
    pid_t activated_by; /* the thread that enqueued the oldest command which it has yet to demand */

    /* The count and the time at the first query whose flush was held back. */
    position queried;
    uint64_t queried_ms;

    /* The last flush for a program that had gone quiet, until the program has moved on. */
    struct trial {
        uint64_t ms;
        unsigned by_program;
        bool for_callback;
    } trial;
    bool is_relied_on;
    atomic_bool callbacks_rely;
};

/* flush/late.c: since when a queue that waits for a late flush has stood as it does. */
struct lateness {
    uint64_t since_ms, state;
    struct queue *prev, *next;
};

/* Dead records, oldest first. A record keeps its driver, which its old events may still ask for, so
 * each driver has its own. */
struct spare_queues {
    struct queue *first, *last;
    unsigned count;
};

struct queue {
    _Alignas(64) struct count count;

    _Atomic(cl_command_queue) handle; /* NULL once released */
    atomic_bool never_plain;          /* something must be done at every command */
    atomic_bool out_of_order;
    struct driver *driver;
    cl_context context;
    unsigned id, references;

    struct demand demand;
    struct edges edges;
    struct gate gate;
    struct forgotten forgotten;
    struct need opaque; /* calls/enqueue.c: the latest command that waits for what no event shows */

    /* model/callback.c: those on its events that have not returned, and the latest command that has
     * one with no record. */
    unsigned callbacks;
    position unrecorded_callback;

    struct flushing flushing;
    struct release release;
    struct delivery delivery;
    struct guess guess;
    struct lateness lateness;
    void *driver_state; /* the driver's file in drivers/ */

    struct spare_queues *spares;
    struct queue *spare_next, *walk_next;
    bool spare, walking;
    cl_command_queue key;
    UT_hash_handle hh;
    NOTES(384);
};

/* A record that matches no handle. */
extern HIDDEN struct queue queue_none;

/* NULL when memory has run out. The handle must have no record. */
struct queue *queue_add(cl_command_queue handle, struct driver *driver, struct spare_queues *spares,
                        cl_context context, bool out_of_order);
struct queue *queue_lookup(cl_command_queue handle);
struct queue *queue_next(const struct queue *queue); /* the live ones, from NULL to NULL */

void queue_retain(struct queue *queue);
void queue_set_order(struct queue *queue, bool out_of_order);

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

static inline bool queue_has_callbacks(const struct queue *queue)
{
    return queue->callbacks || queue->unrecorded_callback > PEEK(queue->demand.finished);
}

/* Whether some work that we submitted has not been seen to end. It takes no lock. */
static inline bool queue_runs_by_us(const struct queue *queue)
{
    return PEEK(queue->demand.inserted) > PEEK(queue->demand.finished);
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
