/* One record per platform: its functions, and a table of operations that hides what is particular
 * to it. Nothing outside drivers/ knows one driver from another. Records last for ever. */
#ifndef CLAUTOFLUSH_DRIVERS_DRIVER_H
#define CLAUTOFLUSH_DRIVERS_DRIVER_H

#include "loader/real.h"
#include "model/demand.h"

/* What to do about a queue that is owed a flush. */
enum flush_plan {
    FLUSH_NEEDLESS,   /* the commands run without one */
    FLUSH_NOT_YET,    /* not until its gate moves, which makes the queue due again */
    FLUSH_NOT_BY_YOU, /* leave it due, for a later call or another thread */
    FLUSH_HERE,       /* on the calling thread */
    FLUSH_ELSEWHERE,  /* at once, but it may block, so on a thread of the library's own */
    FLUSH_LATE,       /* there too, and only if the program seems to be stuck without it */
};

/* What the model knows of an event that is about to be queried. */
enum event_state { EVENT_OPEN, EVENT_GATED, EVENT_FINISHED };

/* Each is called on the thread that makes the program's call, unless it says otherwise. "Locked"
 * ones decide: they keep the lock and call no driver. "Unlocked" ones act, and may take the lock.
 * Those marked "optional" may be NULL. */
struct operations {
    const char *rules; /* the name that users see */

    /* Whether work that is left alone is flushed after DELAY_MS. */
    bool has_timer;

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

    /* Unlocked, optional: a command has been accepted. Returns whether to demand it at once. With
     * this, no enqueue takes the fast path. */
    bool (*after_enqueue)(struct queue *queue, enum call_kind kind);

    /* Unlocked, optional: whether to make a blocking enqueue as a non-blocking one and a wait. With
     * this, `finish` must not hold the driver's lock on the queue either. */
    bool (*splits_blocking)(cl_uint wait_count, const cl_event *wait_list);

    /* Unlocked: the program's clFinish. `queue` is NULL if there is no record. */
    cl_int (*finish)(const struct driver *driver, struct queue *queue, cl_command_queue handle);

    /* Locked: whether clWaitForEvents flushes all the commands before the one that it waits for. */
    bool (*wait_flushes_queue)(const struct queue *queue);

    /* Unlocked, optional: the event has been demanded. Returns whether it inserted a flush. */
    bool (*before_query)(cl_event event, enum event_state state);

    /* Unlocked: the program's clSetEventCallback. */
    cl_int (*set_callback)(cl_event event, cl_int status, event_callback callback, void *data);

    /* Unlocked: OpenCL 1.1's marker, barrier or wait, which `call` names. */
    cl_int (*enqueue_1_1)(const struct driver *driver, enum api_call call, cl_command_queue handle,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event);

    /* Unlocked, optional, on any thread: the queue's last release is next. Frees `state`, which was
     * the queue's driver_state. */
    void (*before_release)(void *state);

    /* Unlocked, optional: the process is about to run the driver's exit handlers. */
    void (*at_exit)(const struct driver *driver);
};

struct driver {
    union api api; /* `real`, with this platform's extension functions */
    struct operations operations;
    cl_platform_id platform;
    char name[64];
    bool has_1_2;
    atomic_bool announced;
    void *state; /* its own file's, under the lock */
};

/* These query the driver, so call them unlocked. They return NULL for an invalid handle. */
struct driver *driver_of_platform(cl_platform_id platform);
struct driver *driver_of_device(cl_device_id device);
struct driver *driver_of_context(cl_context context);
struct driver *driver_of_queue(cl_command_queue queue);
struct driver *driver_of_kernel(cl_kernel kernel);
struct driver *driver_of_event(cl_event event);

/* The driver's enqueue_1_1; or, with no driver, the loader's call. */
cl_int driver_enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event);

/* All those seen so far, from NULL to NULL. It needs no lock. */
struct driver *driver_next(const struct driver *driver);

/* Whether this call must be made through its driver's own table, and not through `real`. */
static inline bool driver_needed_for(enum api_call call)
{
    return api_rows[call].slot >= DISPATCH_SLOT(clCreateCommandQueueWithProperties);
}

/* The table to make a call through. With no driver (an invalid handle), it is that of a driver
 * which has the function, and can say what is wrong. It needs no lock. */
const union api *driver_api(const struct driver *driver, enum api_call call);

#endif
