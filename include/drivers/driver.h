/* A record for each kind of device on each platform, with a table of operations that hides what is
 * particular to it. Nothing outside drivers/ knows one driver from another. Records last for ever.
 */
#ifndef CLAUTOFLUSH_DRIVERS_DRIVER_H
#define CLAUTOFLUSH_DRIVERS_DRIVER_H

#include "loader/library.h"
#include "log/options.h"
#include "model/demand.h"
#include "model/thread.h"

/* What to do about a queue that is owed a flush. */
enum flush_plan {
    FLUSH_NEEDLESS,  /* the commands run without one */
    FLUSH_NOT_YET,   /* not until its gate moves, which makes the queue due again */
    FLUSH_LEAVE_DUE, /* leave it due, for a later call or another thread */
    FLUSH_HERE,      /* on the calling thread */
    FLUSH_ELSEWHERE, /* at once, but it may block, so on a thread of the library's own */
    FLUSH_LATE,      /* there too, and only if the program seems to be stuck without it */
};

/* What the model knows of an event that is about to be queried. */
enum event_state { EVENT_OPEN, EVENT_GATED, EVENT_FINISHED };

/* Which flushes are worth making although no wait or query needs them: the timer's, and the one
 * before a gated command. */
enum guesses {
    GUESS_NEVER,         /* the commands run without one */
    GUESS_FOR_CALLBACKS, /* the timer serves only a queue that has a callback pending */
    GUESS_ALWAYS,
};

/* Each is called on the thread that makes the program's call, unless it says otherwise. "Locked"
 * ones decide: they keep the lock and call no driver. "Unlocked" ones act, and may take the lock.
 * Those marked "optional" may be NULL. */
struct operations {
    enum guesses guesses;
    bool flushes_overlap;  /* one thread's flush need not wait for another's to end */
    bool takes_turns;      /* it is not thread-safe: see drivers/turns.h */
    bool compiles_unasked; /* it compiles an unflushed launch, and crashes if exit comes then */

    /* Locked, on any thread. */
    enum flush_plan (*plan_flush)(const struct queue *queue);

    /* Unlocked, on the thread that the plan chose: makes an inserted flush. It may lower the
     * submission's `pos` to what it really flushed. */
    cl_int (*flush)(cl_command_queue handle, struct submission *submission);

    /* Unlocked, when memory has run out: whether a queue may be flushed with no record to go by. */
    bool (*may_flush_blindly)(void);

    /* Locked, optional: whether the program's own clFlush must wait, as a demand. */
    bool (*defers_flush)(struct queue *queue);

    /* Unlocked, optional: takes the place of the flush before a gated command. */
    void (*before_gate)(struct queue *queue, cl_command_queue handle);

    /* Locked, optional: a command has been accepted. Returns whether to demand it at once. It may
     * instead raise the queue's `left_to_timer`. */
    bool (*after_enqueue)(struct queue *queue, enum call_kind kind);

    /* Unlocked, optional: whether to make a blocking enqueue as a non-blocking one and a wait. With
     * this, `finish` must not hold the driver's lock on the queue either. */
    bool (*splits_blocking)(const struct driver *driver, cl_uint wait_count,
                            const cl_event *wait_list);

    /* Unlocked, optional: takes the place of the program's clFinish. `queue` is NULL if there is no
     * record. */
    cl_int (*finish)(const struct driver *driver, struct queue *queue, cl_command_queue handle);

    /* Locked, optional: whether clWaitForEvents leaves earlier commands of the queue unflushed. */
    bool (*wait_skips_commands)(const struct queue *queue);

    /* Locked, optional: whether a flush could make a query wait for the program's own code, which
     * may in turn need the querying thread to go on. */
    bool (*query_may_deadlock)(const struct queue *queue);

    /* Unlocked, optional: the event has been demanded. Returns whether it inserted a flush. */
    bool (*before_query)(const struct driver *driver, cl_event event, enum event_state state);

    /* Unlocked, optional: takes the place of the program's clSetEventCallback. */
    cl_int (*set_callback)(const struct driver *driver, cl_event event, cl_int status,
                           event_callback callback, void *data);

    /* Unlocked: OpenCL 1.1's marker, barrier or wait, which `call` names. */
    cl_int (*enqueue_1_1)(const struct driver *driver, enum api_call call, cl_command_queue handle,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event);

    /* Unlocked, optional: whether to put off the queue's last release. If so, all that it holds
     * has been flushed. */
    bool (*puts_off_release)(struct queue *queue, cl_command_queue handle);

    /* Unlocked, optional, on any thread: the queue's last release is next. Frees `state`, which was
     * the queue's driver_state. */
    void (*before_release)(const struct driver *driver, void *state);
};

struct driver {
    const union api *api; /* for the library's own calls */
    struct operations operations;
    enum rules rules;
    enum reached reached;
    cl_platform_id platform;
    bool is_cpu;
    char name[64];
    bool has_1_2;
    atomic_bool announced;
    struct spare_queues spare_queues;
    void *state; /* its own file's, under the lock */
};

/* These ask the library about its handle, so call them unlocked. They return NULL for an invalid
 * handle, and for a library that lacks a function which the rules may need. */
struct driver *driver_of_device(struct library *library, cl_device_id device);
struct driver *driver_of_queue(struct library *library, cl_command_queue queue);
struct driver *driver_of_event(struct library *library, cl_event event);

/* The driver's enqueue_1_1; or, with no driver, the program's call as it is. */
cl_int driver_enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event);

/* Unlocked: flushes the queue, and says whether all that it holds has ended by the deadline. */
bool driver_drains(const struct driver *driver, cl_command_queue handle, uint64_t deadline_ms);

#endif
