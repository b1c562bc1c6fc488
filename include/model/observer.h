/* All that the cure knows of its observers: hang reports, findings and the kernel folder.
 *
 * An observer fills in the hooks that it wants, and passes them to observer_add() at the program's
 * first call. It reads the model, and keeps its own state: each record has room for its notes,
 * which the cure clears and never reads. No hook changes what is flushed. */
#ifndef CLAUTOFLUSH_MODEL_OBSERVER_H
#define CLAUTOFLUSH_MODEL_OBSERVER_H

#include "model/command.h"

struct callback;
struct event;
struct need;
struct queue;
struct thread;

struct observer {
    /* The life of the process. */

    /* Unlocked: this process, or a child that it has forked, makes its first call. */
    void (*first_call)(bool forked);
    void (*forked)(void); /* locked, in the child */

    /* Locked, on the timer's thread, after timer_wake(). It may not block. It lowers the nap, which
     * is in milliseconds and is 0 for none, if it wants to be called again. */
    void (*tick)(uint64_t *nap_ms);

    /* Calls. These are unlocked. */

    /* It runs only while some observer has a bit set in thread_detours. */
    void (*call_begins)(struct thread *self, const struct api_row *call);
    void (*call_ends)(struct thread *self); /* only while the thread's `wants_return` is set */
    void (*thread_ends)(struct thread *self);
    void (*courier_calls)(void); /* locked: a thread of ours is about to call the driver */

    /* Each may replace a return address by a better name for the place. The first is for commands
     * that can be waited for, and for what waits; the second for user events, which are rare. */
    void (*locate)(call_site *site);
    void (*locate_rare)(call_site *site);

    /* Queues and commands. These are locked, unless they say otherwise. */

    void (*queue_created)(struct queue *queue); /* the notes are those of the record's last queue */
    void (*queue_flushed)(struct queue *queue); /* by the program's clFlush */
    void (*queue_released)(struct queue *queue, bool last);

    /* The first is for a command that waits for something, and the second's need is NULL if the
     * driver has refused it. A plain command skips both, unless a detour is set or its queue
     * `never_plain`. */
    void (*enqueuing)(struct thread *self, struct queue *queue, const struct enqueue *enqueue);
    void (*enqueued)(struct thread *self, const struct need *need, const struct enqueue *enqueue);

    void (*launching)(const struct launch *launch); /* unlocked, and skipped in the same way */

    /* Unlocked, after every launch, so it must be quick. Only one observer may have it. */
    void (*launched)(struct queue *queue, uint64_t pos, const struct launch *launch);

    /* Unlocked, in serial mode, as a launch's call returns. `ended` is NULL unless the library has
     * waited for the launch. */
    void (*launch_returns)(const struct need *ended);

    /* Waits. These are locked. */

    /* clFinish; or, with `adds_command`, a blocking enqueue. At its end it has flushed the queue up
     * to `pos`, which is 0 if the driver refused it. */
    void (*queue_wait_begins)(struct thread *self, struct queue *queue, const struct command *call,
                              bool adds_command);
    void (*queue_wait_ends)(struct queue *queue, uint64_t pos);
    void (*event_wait_begins)(struct thread *self, cl_uint count, const cl_event *events,
                              const struct command *call);

    /* The thread's record still shows what it was waiting for. */
    void (*wait_failed)(struct thread *self, cl_int error);

    /* Any wait, or a queue's last release, has returned. It may drop the lock for a while. */
    void (*wait_ends)(struct thread *self, bool refused);

    /* Events. These are locked. A query that finds complete what the program has waited for reaches
     * neither of the first two. */

    /* It may lower the status that the program is about to be told. */
    void (*answering)(struct event *event, const struct command *call, cl_int *status);

    /* A query for times counts as CL_COMPLETE or CL_QUEUED. `is_news` says that the program sees
     * the event's end for the first time. The last observer's hook may drop the lock. */
    void (*queried)(struct thread *self, struct event *event, const struct command *call,
                    cl_int status, bool is_news);
    void (*event_released)(const struct event *event); /* see events_count_references() */
    void (*user_event_setting)(struct thread *self);

    /* Callbacks. */

    /* Locked, before the driver is told. It may drop the lock for a while. */
    void (*callback_set)(struct callback *callback, cl_event event);

    /* Unlocked: the driver has called. A hook that sets `delayed` must itself call `run` later. */
    void (*callback_due)(struct callback *callback, cl_int status, bool *delayed,
                         void (*run)(struct callback *callback, cl_event event, cl_int status));
    void (*callback_begins)(struct callback *callback); /* unlocked */
    void (*callback_ends)(struct callback *callback);   /* locked: it has returned or was refused */
};

#define MOST_OBSERVERS 3

/* Each column holds one hook's functions from the top down, so a hook that nobody wants costs one
 * test. It does not change once calls are coming. */
extern HIDDEN struct observer observers[MOST_OBSERVERS + 1];

void observer_add(const struct observer *observer);

#define OBSERVED(hook) (observers[0].hook != NULL)
#define OBSERVE(hook, arguments)                                                                   \
    for (const struct observer *observer = observers; observer->hook; observer++)                  \
    observer->hook arguments

/* An observer may make a WATCH call in the cure's place, unlocked and inside its bracket. */
extern HIDDEN struct observed_calls {
#define CALL(...)
#define WATCH(type, name, linkage, kind, params, ...)                                              \
    type (*name)(struct thread * self, LIST params);
#include "loader/api_table.h"
} observed_calls;

/* A record's room for notes, with this many bytes for each observer that keeps any. */
#define NOTE_KEEPERS 2
#define NOTES(size)                                                                                \
    struct {                                                                                       \
        _Alignas(uint64_t) unsigned char room[NOTE_KEEPERS][size];                                 \
    } notes

/* Defines `function`, which gives an observer its notes on a record. */
#define DEFINE_NOTES(function, notes_type, record_type, keeper)                                    \
    static inline notes_type *function(const record_type *record)                                  \
    {                                                                                              \
        _Static_assert(sizeof(notes_type) <= sizeof record->notes.room[0], "no room for notes");   \
        return (notes_type *)record->notes.room[keeper];                                           \
    }

/* Defined by the observers, and NULL in a library that is linked without them. They are called,
 * unlocked, from its constructor, at the program's first call, before the exit handlers, and from
 * its destructor. */
HIDDEN __attribute__((weak)) void observers_load(void);
HIDDEN __attribute__((weak)) void observers_start(void);
HIDDEN __attribute__((weak)) void observers_exit(bool saw_opencl, bool records_are_whole);
HIDDEN __attribute__((weak)) void observers_unload(bool records_are_whole);

#endif
