/* Hang reports. They come from the records alone, because the driver may be stuck. */
#ifndef CLAUTOFLUSH_HANG_H
#define CLAUTOFLUSH_HANG_H

#include "kernels.h"
#include "records.h"

#define HANG_VISITS 256 /* the most needs that a diagnosis looks at */
#define HANG_STEPS 12
#define HANG_KERNELS 8

/* A wait that has lasted too long. */
struct stall {
    struct command call;
    pid_t thread;
    uint64_t waited_ms;
    bool polls, fresh_markers;
    bool last_free, last; /* the cap on reports tightens after this one; there are no more */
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
};

/* A link of the chain: a command on a queue, a user event, or, with neither, a callback. */
struct step {
    struct command command;
    unsigned queue, user_event;
    struct kernel_info kernel;
    size_t global[3], local[3];
    unsigned launches; /* like this one */
};

struct diagnosis {
    struct stall stall; /* without its needs */
    enum verdict verdict;
    unsigned queue;            /* that the call waits on, if it is just one */
    unsigned culprit;          /* the queue or user event that the verdict names */
    bool incomplete;           /* the records have holes, or reach further than was looked */
    call_site callback_behind; /* a callback that waits for the unset user event too */

    unsigned step_count, steps_left_out; /* those left out came before the last */
    struct step steps[HANG_STEPS];
    unsigned kernel_count;
    bool more_kernels;
    struct step kernels[HANG_KERNELS];
};

/* With the records locked. Returns memory to free, or NULL. */
struct diagnosis *hang_diagnose(const struct stall *stall);

/* Unlocked. */
void hang_print(const struct diagnosis *diagnosis);
void hang_withdraw(const char *call, pid_t thread, uint64_t waited_ms);

#endif
