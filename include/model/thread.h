/* What each thread is doing in OpenCL.
 *
 * A record describes one call at a time. A callback, or any other call inside a call, gets a second
 * record on top of its thread's first. Records are reused but never freed. */
#ifndef CLAUTOFLUSH_MODEL_THREAD_H
#define CLAUTOFLUSH_MODEL_THREAD_H

#include "model/queue.h"

#define QUEUE_CACHE 4
#define NO_EVENT ((cl_event)&thread_nobody)
#define MAX_WAIT_NEEDS 256

/* hangs/watch.c: how long something has been seen to last. */
struct stopwatch {
    bool running, reported;
    uint64_t since_ms;
};

/* A blocking call, and the latest that it needs of each queue or user event. */
struct waiting {
    bool waiting;
    bool more_needs; /* some did not fit */
    call_site site;
    unsigned count, room;
    struct need *needs;
    struct need first; /* `needs` points here until there is a second */
};

struct thread {
    /* The note of the present call. The thread writes it without the lock. */
    _Atomic(const struct api_row *) call; /* NULL between calls */
    _Atomic(const void *) caller;         /* the return address into the program */
    _Atomic(const void *) object;         /* the call's first argument, if that is a handle */
    atomic_bool sampled;                  /* each call clears it, and the watch sets it */
    atomic_bool reported;                 /* the watch has reported this call */
    bool same_object;                     /* the call before had the same object */
    _Atomic(const void *) anchor[3], anchored_caller;

    struct queue *queues[QUEUE_CACHE]; /* those that it used last; never NULL */

    /* calls/enqueue.h: what the fast path keeps across the driver's call. */
    struct {
        cl_kernel kernel;
        struct range range;
        position before;
    } launch;

    /* model/event.c: its last event. */
    _Atomic(cl_event) own_handle;
    struct event *own_event;

    /* Its last call was a launch, which left the auditors nothing to learn from another. */
    atomic_bool skips_audit;

    pid_t id;
    bool listed;
    bool is_ours;     /* a thread of the library's own */
    bool in_callback; /* the driver may have called it, with locks held */
    struct thread *outer;
    struct callback *callback; /* the one that it runs */
    struct queue *flushing;    /* the queue of the inserted flush that it is making */
    struct waiting wait;
    uint64_t progress; /* counts the times that it saw work of its own complete */
    uint64_t queries;  /* how many it has made on events that had not ended */

    /* hangs/: times are on the watch's clock. */
    struct stopwatch stopwatch;
    const struct api_row *timed_call;
    uint64_t progress_sampled, progress_timed; /* what the watch, and its last poll, saw of that */
    uint64_t progress_ms;
    struct streak {
        unsigned count;
        bool reported;
        uint64_t since_ms;
    } fresh_polls, ended_polls;

    /* findings/, in check mode. */
    struct charge *suspicion; /* that stands unless its next call is a wait */
    _Atomic uint64_t calls;   /* other than queries */
    struct vigil {
        bool has_clock;
        clockid_t clock;
        uint64_t calls, queries, cpu_ns, sleeps; /* when it was last looked at */
        enum { VIGIL_NONE, VIGIL_SAMPLED, VIGIL_BLOCKED, VIGIL_RUNNING } state;
    } vigil;

    struct thread *prev, *next;
};

/* Reasons for which a call cannot go straight to its fast path. */
enum detour {
    DETOUR_STARTING = 1 << 0, /* it is the first in this process */
    DETOUR_OFF = 1 << 1,
    DETOUR_LAYERED = 1 << 2, /* the exports are to leave it to the layer */
    DETOUR_FORKING = 1 << 3,
    DETOUR_DOZING = 1 << 4, /* the watch must be woken */
    DETOUR_TRACE = 1 << 5,
    DETOUR_AUDITS = 1 << 6,
};

extern HIDDEN atomic_uint thread_detours;

/* The calling thread's top record. Until it has one, this is thread_nobody, which is never idle. */
extern HIDDEN _Thread_local struct thread *thread_self;
extern HIDDEN struct thread thread_nobody;

extern HIDDEN struct thread *threads;

/* Whether every thread that may yet do something has ended, as far as we can tell. */
bool threads_have_ended(void);
void threads_lose_main(void);

/* Gives the calling thread a new top record. Without memory, it uses `fallback`, which no other
 * thread will see, and which must last until thread_pop(). */
struct thread *thread_push(struct thread *fallback);
void thread_pop(void);

bool thread_is_alive(pid_t id);

/* These four need no lock. */

INLINE void thread_note_call(struct thread *self, const struct api_row *call, const void *caller,
                             const void *object)
{
    POKE(self->sampled, false);
    POKE(self->caller, caller);
    POKE(self->object, object);
    POKE(self->call, call);
}

INLINE void thread_note_return(struct thread *self)
{
    POKE(self->call, NULL);
}

INLINE void thread_note_anchor(struct thread *self, const void *caller, struct anchor anchor)
{
    POKE(self->anchored_caller, caller);
    POKE(self->anchor[0], anchor.return_address);
    POKE(self->anchor[1], anchor.stack_pointer);
    POKE(self->anchor[2], anchor.frame_pointer);
}

/* The anchor of the call from `caller`. A fast path leaves none. */
static inline struct anchor thread_anchor(const struct thread *thread, const void *caller)
{
    if (PEEK(thread->anchored_caller) != caller)
        return (struct anchor){0};
    return (struct anchor){PEEK(thread->anchor[0]), PEEK(thread->anchor[1]),
                           PEEK(thread->anchor[2])};
}

/* The present call, as reports name it. Call it unlocked, on the thread itself. */
static inline struct command thread_command(const struct thread *self)
{
    return (struct command){PEEK(self->call), site_capture(PEEK(self->caller)), NULL};
}

/* The present call is about to block, until these needs are met. */
void thread_wait_begin(struct thread *self, call_site site);
void thread_wait_for(struct thread *self, const struct need *need);
void thread_wait_end(struct thread *self);

void threads_after_fork(void);

#endif
