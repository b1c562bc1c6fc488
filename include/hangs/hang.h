/* Hang reports. They come from the records alone, because the driver may be stuck. */
#ifndef CLAUTOFLUSH_HANGS_HANG_H
#define CLAUTOFLUSH_HANGS_HANG_H

#include "hangs/notes.h"
#include "kernels/kernels.h"
#include "sites/site.h"

#define HANG_STEPS 12
#define HANG_KERNELS 8

/* Something that has lasted too long. */
struct stall {
    enum {
        STALL_WAIT,
        STALL_POLL,
        STALL_CALL,     /* one that is no wait */
        STALL_PENDING,  /* a callback that has not been called */
        STALL_CALLBACK, /* one that has not returned */
    } kind;
    struct command call;
    pid_t thread;
    uint64_t waited_ms;
    struct anchor anchor; /* with no return address if the thread's stack is of no use */

    cl_int status;       /* of a polled event, if it has ended */
    bool ended;          /* it has */
    bool only_polls;     /* the thread's call before was on the same event */
    bool fresh_markers;  /* each query is on a new marker */
    bool inserted_flush; /* the call is stuck in a flush of ours */

    /* These are good only until the lock is dropped. */
    const struct thread *record;
    struct callback *callback; /* that has not returned, for STALL_CALLBACK */
    const struct need *needs;
    unsigned count;
};

enum verdict {
    HANG_UNKNOWN,
    HANG_UNFLUSHED,
    HANG_USER_EVENT_UNSET,
    HANG_USER_EVENT_RELEASED,
    HANG_CYCLE,
    HANG_FRESH_MARKERS,
    HANG_ALL_FLUSHED,
    HANG_FAILED_EVENT,
    HANG_ENDED_EVENT,
    HANG_FORKED,
    HANG_CALLBACK_RUNNING,
    HANG_BLOCKS_IN_CALLBACK,
    HANG_IN_CALL,
    HANG_BACKLOG,
};

/* A link of the chain: a command on a queue, a user event, or, with neither, a callback. */
struct step {
    struct command command;
    unsigned queue, user_event;
    struct kernel_info kernel;
    size_t global[3], local[3];
    uint64_t launches; /* like this one */
};

struct diagnosis {
    struct stall stall;
    enum verdict verdict;
    unsigned queue;        /* that the call waits on, if it is just one */
    unsigned culprit;      /* the queue or user event that the verdict names */
    unsigned other_queue;  /* an unflushed one, which no event links to the stall */
    bool chain_is_a_guess; /* the call names no queue, but some drivers wait in it for them all */
    bool callback_is_due;  /* its event has completed, and the driver has not called it */
    bool opaque;           /* the chain ends in a command that waits for what no event shows */
    bool incomplete;       /* the records have holes, or reach further than was looked */
    unsigned out_of_order; /* a queue that the driver may be running in order all the same */
    cl_int status;         /* of the failed event */
    call_site failed_at;

    /* Callbacks that may be meant to set the user event: one that waits for it too, and one that
     * waits for something else. */
    call_site callback_behind, callback_pending;

    struct {
        call_site site;
        pid_t thread;
        const struct api_row *call; /* that it is in, or NULL */
    } callback;                     /* the one that the verdict names */

    unsigned step_count, steps_left_out; /* those left out came before the last */
    struct step steps[HANG_STEPS];
    unsigned kernel_count;
    uint64_t launches, launches_left_out; /* not seen to end; and those of them not in `kernels` */
    struct step kernels[HANG_KERNELS];

    bool aborts;
    bool tightens; /* after this report, only much longer stalls get one */
    bool last;
};

/* alarm.c. Call these with the lock held: they print from deferred jobs. */

/* How long a stall must last to be reported now, or NEVER. */
uint64_t alarm_limit_ms(void);

/* How much of a call's time counts towards that limit. */
uint64_t alarm_weigh(const struct api_row *call, uint64_t waited_ms);
void alarm_raise(const struct stall *stall);

/* Something that lasted this long has ended. If it had been reported, one line says so. */
void alarm_ended(const struct api_row *call, pid_t thread, uint64_t waited_ms, bool reported);
void alarm_after_fork(void);

/* diagnose.c, with the lock held. `found` must be zeroed, apart from its stall. */
void hang_diagnose(struct diagnosis *found);
void hang_diagnose_after_fork(void);

/* report.c, unlocked. */
void hang_print(const struct diagnosis *found);
void hang_print_withdrawal(const char *call, pid_t thread, uint64_t waited_ms);

/* The site, with the stack of a thread that is still in the call if there is an anchor. */
call_site hang_site(struct symbols *symbols, call_site site, const struct anchor *anchor);
void hang_put_site(struct message *message, struct symbols *symbols, const char *key,
                   call_site site);

/* signal.c. The claim is renewed at every tick, because LLVM takes SIGUSR1 when pocl compiles. */
void dump_signal_claim(void);
bool dump_signal_received(void); /* since the last call */

/* state.c, with the lock held: prints, from a deferred job, what everything is doing. */
void state_dump(void);

#endif
