/* What each thread is doing in OpenCL.
 *
 * A record describes one call at a time. A call that is made inside another, by a callback or a
 * signal handler, gets a second record on top of its thread's first. Records are reused but never
 * freed. */
#ifndef CLAUTOFLUSH_MODEL_THREAD_H
#define CLAUTOFLUSH_MODEL_THREAD_H

#include "loader/library.h"
#include "model/queue.h"

#define QUEUE_CACHE 4
#define OWN_EVENT_BITS 8
#define MAX_WAIT_NEEDS 256

/* A blocking call, and the latest that it needs of each queue or user event. */
struct waiting {
    atomic_bool waiting;
    bool more_needs; /* some did not fit */
    call_site site;
    atomic_uint count;
    unsigned room;
    struct need *needs;
    struct need first; /* `needs` points here until there is a second */
};

struct own_event {
    _Atomic(cl_event) handle; /* NULL if the slot is empty */
    struct event *event;
};

struct thread {
    /* The note of the present call. The thread writes it without the lock. */
    _Atomic(const struct api_row *) call; /* NULL between calls */
    _Atomic(const void *) caller;         /* the return address into the program */
    _Atomic(const void *) object;         /* the call's first argument, if that is a handle */
    _Atomic(const void *) anchor[3];
    atomic_uint calls; /* counts them, so that one long call can be told from many short ones */
    const struct way *way;
    atomic_bool wants_return; /* an observer is to be told when the call ends */

    struct queue *queues[QUEUE_CACHE]; /* those that it used last; never NULL */

    pid_t id;
    bool is_ours;                      /* a courier */
    struct thread *outer;              /* the record of the call that this one is inside */
    struct callback *_Atomic callback; /* the innermost that began on this record, and still runs */
    struct queue *flushing;            /* the queue of the inserted flush that it is making */
    struct waiting wait;
    _Atomic uint64_t progress; /* counts the times that it saw work of its own complete */
    uint64_t queries;          /* how many it has made on events that had not ended */

    struct thread *prev, *next;
    NOTES(208);

    /* model/event.c. It comes last, since a reused record need not clear it. */
    struct own_event own_events[1 << OWN_EVENT_BITS];
};

/* The function that the thread's present call would have reached without us. */
#define BELOW(self, name) WAY_TO((self)->way, name)

/* The library that knows the present call's handles. */
static inline struct library *thread_library(const struct thread *self)
{
    return self->way->library;
}

/* Reasons for which a call must stop at bracket_detour(). */
enum detour {
    DETOUR_STARTING = 1 << 0, /* it is the first in this process */
    DETOUR_OFF = 1 << 1,      /* the records are not kept, or can no longer be trusted */
    DETOUR_CLOSED = 1 << 2,   /* the loader has shut down, so we may call no driver */
    DETOUR_FORKING = 1 << 3,
    DETOUR_TURNS = 1 << 4, /* see drivers/turns.h */
    DETOUR_TRACE = 1 << 5,
    DETOUR_OBSERVER = 1 << 8, /* this bit, and those above it, are the observers' */
};

extern HIDDEN atomic_uint thread_detours;

/* The calling thread's top record. Until it has one, this is thread_nobody, which is never idle. */
extern HIDDEN _Thread_local struct thread *thread_self;
extern HIDDEN struct thread thread_nobody;

extern HIDDEN struct thread *threads;

/* Whether every thread that may yet do something has ended, as far as we can tell. */
bool threads_have_ended(void);
void threads_lose_main(void);

/* Gives the calling thread a new top record. Returns NULL when memory has run out. */
struct thread *thread_push(void);
void thread_pop(void);

bool thread_is_alive(pid_t id);

/* How many inserted flushes of this queue the calling thread is inside. */
unsigned thread_flushes(const struct queue *queue);

/* These five need no lock. */

/* Whether a driver may have called the code that makes this record's call, with locks held. */
static inline bool thread_in_callback(const struct thread *thread)
{
    return PEEK(thread->callback) || thread->outer != &thread_nobody;
}

INLINE void thread_note_call(struct thread *self, const struct api_row *call, const void *caller,
                             const void *object)
{
    POKE(self->calls, PEEK(self->calls) + 1);
    POKE(self->caller, caller);
    POKE(self->object, object);
    POKE(self->call, call);
}

INLINE void thread_note_return(struct thread *self)
{
    POKE(self->call, NULL);
}

INLINE void thread_note_anchor(struct thread *self, struct anchor anchor)
{
    POKE(self->anchor[0], anchor.return_address);
    if (!anchor.return_address)
        return;
    POKE(self->anchor[1], anchor.stack_pointer);
    POKE(self->anchor[2], anchor.frame_pointer);
}

/* It is good only while the thread stays in its present call. */
static inline struct anchor thread_anchor(const struct thread *thread)
{
    return (struct anchor){PEEK(thread->anchor[0]), PEEK(thread->anchor[1]),
                           PEEK(thread->anchor[2])};
}

/* The present call, as reports name it. Call it unlocked, on the thread itself. */
static inline struct command thread_command(const struct thread *self)
{
    struct command command = {PEEK(self->call), PEEK(self->caller), NULL};
    OBSERVE(locate, (&command.site));
    return command;
}

/* The present call is about to block, until these needs are met. */
static inline void thread_wait_begin(struct thread *self, call_site site)
{
    self->wait.more_needs = false;
    self->wait.site = site;
    atomic_store_explicit(&self->wait.waiting, true, memory_order_release);
}

void thread_wait_for(struct thread *self, const struct need *need);

static inline void thread_wait_end(struct thread *self)
{
    struct waiting *wait = &self->wait;
    for (; wait->count; wait->count--)
        user_event_drop(wait->needs[wait->count - 1].user);
    wait->waiting = false;
}

INLINE void thread_progress(struct thread *thread)
{
    POKE(thread->progress, PEEK(thread->progress) + 1);
}

/* The same for a wait that needs one command and no user event. These two need no lock. */
INLINE void thread_wait_plain(struct thread *self, const struct need *need)
{
    *self->wait.needs = *need;
    atomic_store_explicit(&self->wait.count, 1, memory_order_release);
    thread_wait_begin(self, PEEK(self->caller));
}

INLINE void thread_wait_end_plain(struct thread *self)
{
    POKE(self->wait.waiting, false);
    POKE(self->wait.count, 0);
}

void threads_after_fork(void);

#endif
