/* The inside of the simulated driver. One lock guards everything, and all these functions need it.
 * Those that may block or run callbacks let go of it meanwhile. */
#ifndef SIM_CORE_H
#define SIM_CORE_H

#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "sim.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LIST(...) __VA_ARGS__
#define WAIT_PARAMS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define WAITS ((struct waits){wait_count, wait_list, event})
#define QUERY_PARAMS cl_uint what, size_t size, void *value, size_t *size_out
#define QUERY ((struct query){size, value, size_out})
#define ANSWER(type, result) answer(QUERY, &(type){result}, sizeof(type))
#define ANSWER_TEXT(text) answer(QUERY, text, strlen(text) + 1)

/* settings.c: the variables. They are read by the first call. */

struct settings {
    bool eager, batches, finish_forgets, holds_lock, serial_waits, waits_always_flush,
        no_wait_for_events, needs_fence, runs_in_flush, inline_callbacks, drops_late_callbacks,
        one_thread, only_1_1, flushes_dependencies, flush_waits_for_gates,
        flush_waits_for_completion, locks_in_flush, callbacks_hold_lock, finish_holds_lock,
        finish_returns_error, failure_sticks, null_marker, blocks_without_fence,
        finish_locks_after_flush, events_outlive_queue, frees_unset_events;
    const char *name, *version, *driver_version;
    cl_device_type device_type;
    bool reports_deadlock;
    unsigned patience_ms, poll_ms, lag_ms, platforms, failing_flushes;
    int log;
};

extern struct settings settings;
void settings_load(void);

/* call.c: what every call does first and last. */

extern pthread_mutex_t lock;
extern _Thread_local const char *current_call;
extern const struct sim_control control;

struct call {
    struct sim_call seen;
    const char *outer;
};

struct call call_enter(const char *name, cl_command_queue queue, cl_event event);
void call_leave(struct call *call);
bool another_thread_is_in_a_call(void); /* one that takes a queue or an event */

/* A thread's calls do not count for that while it runs a callback. */
unsigned calls_suspend(void);
void calls_resume(unsigned suspended);

/* Holds the lock until the end of the block. */
#define NAMED_CALL(name, queue, event)                                                             \
    __attribute__((cleanup(call_leave), unused)) struct call call = call_enter(name, queue, event)
#define CALL(queue, event) NAMED_CALL(__func__, queue, event)

_Noreturn void die(const char *why);
uint64_t now_ns(void);

/* objects.c: handles. */

enum kind { PLATFORM = 1, DEVICE, CONTEXT, QUEUE, EVENT, MEM, PROGRAM, KERNEL, OTHER, KINDS };

struct object {
    const cl_icd_dispatch *dispatch;
    enum kind kind;
    unsigned platform;
    unsigned references; /* the program's */
    unsigned holds;      /* the driver's */
    struct object *parent, *next_free;
    struct object *kept; /* held too, or NULL */
    void *storage;       /* freed with the object */
};

struct query {
    size_t size;
    void *value;
    size_t *size_out;
};

extern const cl_icd_dispatch dispatch;
extern unsigned referenced[KINDS];

void *allocate(size_t size);
void *object_new(enum kind kind, size_t size, void *parent); /* one size for each kind */
bool valid(const void *handle, enum kind kind);
void *hold(void *handle);
void drop(void *handle);
cl_int retain(void *handle, enum kind kind, cl_int invalid);
cl_int release(void *handle, enum kind kind, cl_int invalid);
void *result(void *made, cl_int code, cl_int *error);
cl_int answer(struct query query, const void *data, size_t size);

struct _cl_platform_id {
    struct object object;
};

struct _cl_device_id {
    struct object object;
};

extern struct _cl_platform_id platforms[2];
extern struct _cl_device_id devices[2];

struct _cl_context {
    struct object object;
    unsigned unfinished;
};

struct _cl_mem {
    struct object object;
    char *data;
    size_t size;
};

struct _cl_command_queue {
    struct object object;
    cl_command_queue_properties properties;
    unsigned number, flushes, locks;
    cl_event commands;  /* those that do not yet show as complete */
    cl_event unflushed; /* the first of them that no flush has taken */
    cl_event barrier;   /* the command that the next must follow, until it has run */
    cl_event last;      /* the program's latest command. It is not held, so see `serial`. */
    unsigned long last_serial;
    cl_int failure; /* of a command that has run */
    bool freed;     /* by its last release, under events_outlive_queue */
};

/* What a command does when it runs. */
struct work {
    void (*run)(const struct work *work);
    void *to;
    const void *from;
    size_t size, pattern_size;
    uint32_t k;
    void (*function)(void *);
    void *storage;  /* freed afterwards */
    cl_mem uses[2]; /* held until then */
    cl_event opens; /* a held user event, to be set then */
    bool never_ends, fails;
};

struct edge {
    cl_event from, to; /* `from` is NULL once it has run */
    bool passes_failure;
    struct edge *next;
};

struct callback;

/* A command, or a user event. Its edges are the object's storage. */
struct _cl_event {
    struct object object;
    cl_command_queue queue;
    cl_command_type type;
    struct work work;
    cl_int outcome;
    bool profiled, submitted, ran, awaited, shown;
    bool is_gate;       /* a user event that the program made, as opposed to a semaphore's */
    unsigned obstacles; /* edges from commands that have not run, and one until it is submitted */
    unsigned edge_count, callbacks_owed;
    unsigned long batch, walk;
    unsigned long serial; /* tells it from an earlier command at the same address */
    cl_ulong queued_at, ran_at;
    struct edge *dependents;
    struct callback *callbacks;
    cl_event prev, next, next_in_walk, next_ready;
};

/* schedule.c: when commands run. */

struct waits {
    cl_uint count;
    const cl_event *list;
    cl_event *event;
};

struct request {
    cl_command_type type;
    cl_bool blocking;
    cl_int refusal; /* an error in the other arguments */
    struct work work;
    cl_event after; /* one more to wait for */
};

cl_int check_enqueue(cl_command_queue queue, struct waits waits);
cl_int enqueue(cl_command_queue queue, struct waits waits, struct request request);
void flush(cl_command_queue queue);
void finish(cl_command_queue queue);
void await_gates(cl_command_queue queue);
void wait_for(cl_event event);
void await_queue_lock(cl_command_queue queue);
void await_callbacks(cl_event event);
void want_shown(cl_event event);
cl_event user_event_new(cl_context context);
void user_event_set(cl_event event, cl_int status);
bool work_is_ready(void);
void run_ready_work(void);

/* callbacks.c: callbacks, and the driver's thread. */

void callbacks_fire(cl_event event);
void callbacks_drop(cl_event event);
void callbacks_run_inline(void);
void driver_thread_wake(void);
void callbacks_after_fork(void);

/* deadlock.c: blocking and polling. */

void note_change(void);
void note_poll(void);
void note_finished_answer(void);
void await_change(void); /* call it in a loop */
void deadlock_after_fork(void);

/* memory.c, commands.c and programs.c: what commands do. */

struct work work_copy(void *to, const void *from, size_t size);
struct work work_fill(void *to, const void *pattern, size_t pattern_size, size_t size);
struct work work_native(void (*function)(void *), const void *arguments, size_t size);
struct request request_launch(cl_kernel kernel, const size_t *offset, const size_t *global);

/* queues.c */

cl_command_queue queue_new(cl_context context, cl_device_id device, const cl_ulong *properties,
                           cl_int *error);

/* extensions.c, which is compiled once for each platform. */

void *extension_of_platform0(const char *name);
void *extension_of_platform1(const char *name);

#endif
