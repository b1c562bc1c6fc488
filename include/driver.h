/* One record per platform: its functions, and what is particular to it.
 * These functions query the driver, so call them unlocked. They return NULL for an invalid handle.
 * Records last for ever. */
#ifndef CLAUTOFLUSH_DRIVER_H
#define CLAUTOFLUSH_DRIVER_H

#include <pthread.h>

#include "real.h"

enum trait {
    /* clFlush runs the commands and their callbacks on the caller, spins on an unset user event
     * and is not thread-safe. A callback on a completed event is dropped. */
    RUNS_IN_FLUSH = 1 << 0,
    /* clFinish forgets whatever was flushed earlier, and blocking calls hold the queue's lock. */
    UNSAFE_WAITS = 1 << 1,
    /* Work goes on after exit has begun to tear down the compiler that it needs. */
    RACES_EXIT = 1 << 2,
    /* Commands run unflushed. A flush only lets those that have run show as complete, and it is
     * not safe beside another thread's wait. */
    FLUSH_ONLY_SHOWS = 1 << 3,
    /* Its dispatch table names some functions by their public symbols, which are ours. */
    CALLS_EXPORTS = 1 << 4,
    /* Commands run unflushed, and a flush in mid-stream makes the launches after it cost more time
     * and memory. So it is flushed for a demand, but never for time that has passed. */
    FLUSH_SLOWS = 1 << 5,

    NO_TIMER = RUNS_IN_FLUSH | FLUSH_ONLY_SHOWS | FLUSH_SLOWS,
};

struct driver {
    union api api; /* `real`, with this platform's extension functions */
    cl_platform_id platform;
    char name[64];
    unsigned traits;
    bool has_1_2;
    atomic_bool announced;

    /* With RUNS_IN_FLUSH, under the records' lock. */
    pthread_t thread; /* the last to enqueue */
    unsigned busy;    /* calls in progress that run commands */
};

struct driver *driver_of_platform(cl_platform_id platform);
struct driver *driver_of_device(cl_device_id device);
struct driver *driver_of_context(cl_context context);
struct driver *driver_of_queue(cl_command_queue queue);

/* Whether any driver so far has this trait. It makes no query. */
bool driver_seen_with(enum trait trait);

static inline const union api *driver_api(const struct driver *driver)
{
    return driver ? &driver->api : &real;
}

/* A marker of the library's own behind all that the queue holds, or NULL. */
cl_event driver_marker(const struct driver *driver, cl_command_queue queue);

/* The event's execution status; CL_QUEUED if the driver will not say. */
cl_int driver_status(cl_event event);

#endif
