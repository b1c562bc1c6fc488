/* A stall, and the diagnosis of why it lasts. That comes from the library's records alone, because
 * the driver may be stuck. Call these functions with the lock held. */
#ifndef CLAUTOFLUSH_HANGS_HANG_H
#define CLAUTOFLUSH_HANGS_HANG_H

#include "hangs/notes.h"
#include "kernels/kernels.h"

#define HANG_STEPS 12
#define HANG_KERNELS 1024

/* Something that has lasted too long, or a wait that has failed. */
struct stall {
    enum stall_kind {
        STALL_WAIT,
        STALL_POLL,
        STALL_CALL,     /* a call that OpenCL does not define as a wait */
        STALL_PENDING,  /* a callback that has not been called */
        STALL_CALLBACK, /* a callback that has not returned */
    } kind;
    struct command call;
    pid_t thread;
    uint64_t waited_ms;
    struct anchor anchor; /* It has no return address if the thread's stack is of no use. */

    cl_int error;        /* The wait has returned this, unless it is 0. */
    bool ended;          /* The polled event has ended, */
    cl_int status;       /* with this status. */
    bool only_polls;     /* The thread's previous call was a query of the same event. */
    bool fresh_markers;  /* Each query is of a new marker. */
    bool inserted_flush; /* The call is stuck in a flush of ours. */

    /* These are good only until the lock is dropped. */
    const struct thread *record;
    struct callback *callback; /* for STALL_CALLBACK */
    const struct need *needs;
    unsigned count;
};

/* Each verdict, and its id in the JSON log. A new one does not compile until verdicts.c words its
 * cause and advice.c its advice. */
#define VERDICTS(X)                                                                                \
    X(HANG_UNKNOWN, "unknown")                                                                     \
    X(HANG_UNFLUSHED, "unflushed-queue")                                                           \
    X(HANG_USER_EVENT_UNSET, "user-event-unset")                                                   \
    X(HANG_USER_EVENT_RELEASED, "user-event-released")                                             \
    X(HANG_CYCLE, "cycle")                                                                         \
    X(HANG_FRESH_MARKERS, "fresh-markers")                                                         \
    X(HANG_ALL_FLUSHED, "all-flushed")                                                             \
    X(HANG_FAILED_EVENT, "failed-event")                                                           \
    X(HANG_ENDED_EVENT, "ended-event")                                                             \
    X(HANG_FORKED, "forked")                                                                       \
    X(HANG_CALLBACK_RUNNING, "callback-running")                                                   \
    X(HANG_BLOCKS_IN_CALLBACK, "blocks-in-callback")                                               \
    X(HANG_IN_CALL, "in-call")                                                                     \
    X(HANG_BACKLOG, "backlog")

#define VERDICT_ENUMERATOR(name, id) name,
enum verdict { VERDICTS(VERDICT_ENUMERATOR) };

/* Something that is waited for: a command on a queue, a user event, or, with neither, a callback.
 */
struct step {
    struct command command;
    unsigned queue, user_event;
    struct kernel_info kernel;

    /* A step in the list of kernels stands for any number of launches. */
    uintptr_t tag;
    position first;
    uint64_t launches;
    size_t global[3], local[3];
    bool may_differ; /* The site and sizes are those of the first launch only. */
};

/* A callback that has not returned. */
struct running_callback {
    const void *function;
    call_site site; /* where it was set */
    pid_t thread;
    const struct api_row *call; /* The OpenCL call that it is in, or NULL. */
    struct anchor anchor;       /* of that call */
};

struct diagnosis {
    struct stall stall;
    enum verdict verdict;
    unsigned queue;        /* The queue that the call waits on, if it is just one. */
    unsigned culprit;      /* The queue or user event that the verdict names. */
    unsigned other_queue;  /* An unflushed queue that no event links to the stall. */
    unsigned busy_queue;   /* Another such queue, whose kernels may be keeping the device busy. */
    bool chain_is_a_guess; /* The call names no queue, but some drivers wait in it for them all. */
    bool callback_is_due;  /* Its event has completed, and the driver has not called it. */
    bool opaque;           /* The chain ends in a command that waits for what no event shows. */
    bool incomplete;       /* The records have holes, or the search stopped short. */
    unsigned out_of_order; /* A queue that the driver may be running in order all the same. */
    cl_int status;         /* of the failed event */
    call_site failed_at;

    /* Callbacks that may be meant to set the user event: one that waits for it too, and one that
     * waits for something else. */
    call_site callback_behind, callback_pending;

    /* The callback that the verdict names. Its record is good only until the lock is dropped. */
    struct running_callback callback;
    struct callback *callback_record;

    unsigned step_count, steps_left_out; /* Those left out came before the last. */
    struct step steps[HANG_STEPS];

    /* The launches that have not been seen to end, and those of them that `kernels` leaves out. */
    uint64_t launches, launches_left_out;
    unsigned kernel_count;
    struct step kernels[HANG_KERNELS]; /* It comes last, so that a copy can be cut short. */
};

/* The stall of a thread that is in this call. It may point to `whole`. */
struct stall stall_of_thread(const struct thread *thread, const struct api_row *call,
                             struct need *whole);

/* The first need that stands behind an unset user event, and that user event; or NULL. */
const struct need *stall_gated_need(const struct stall *stall);
const struct user_event *stall_user_event(const struct stall *stall);

struct running_callback running_callback_of(const struct callback *callback);

/* The result is good until the lock is dropped, or until the next call. */
const struct diagnosis *diagnose(const struct stall *stall);

/* Returns memory for free(), or NULL. */
struct diagnosis *diagnosis_copy(const struct diagnosis *found);

/* A hash that is the same for stalls which one event would end. */
uint64_t diagnosis_cause(const struct diagnosis *found);

void diagnose_after_fork(void);

#endif
