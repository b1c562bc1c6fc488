/* A plan is an OpenCL program as data: a list of steps, each given to a thread. Queues and events
 * are named by the step that makes them.
 *
 * plan_add admits a step only if the program still ends, however its threads interleave, on a
 * driver that submits at once. The generator and the reducer both go through it. */
#ifndef FUZZ_PLAN_H
#define FUZZ_PLAN_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_STEPS 64
#define MAX_USER_EVENTS 6 /* room for setting them is kept at the end of a plan */
#define MAX_QUEUES 8
#define MAX_THREADS 16
#define CONTEXTS 2
#define NONE (-1)
#define INITIAL 7 /* what a new buffer holds */

typedef uint64_t set; /* of steps */
#define ONE(i) ((set)1 << (i))
#define FOR_EACH(i, steps)                                                                         \
    for (set i##_left = (steps), i; i##_left && (i = __builtin_ctzll(i##_left), true);             \
         i##_left &= i##_left - 1)

enum op {
    NOTHING,
    NEW_QUEUE,
    NEW_USER_EVENT,

    /* Commands. */
    KERNEL,
    WRITE,
    READ,
    MAP,
    MARKER,
    BARRIER,
    LAST_RELEASE, /* a marker, by which the work can still be waited for, and then the release */

    /* Other calls on a queue. */
    BAD_READ,
    FLUSH,
    RETAIN_RELEASE,
    FINISH,

    /* Calls on events. WAIT takes `waits`, and the rest `object`. */
    WAIT,
    POLL,
    POLL_TIMES,
    QUERY,
    CALLBACK,
    SET,
    RELEASE_EVENT,

    /* Waits that OpenCL does not see. */
    SPIN, /* on the memory that a read fills */
    JOIN, /* on a condition that a callback signals */
    OPS
};

/* What a plan may contain. */
enum feature {
    OUT_OF_ORDER = 1 << 0,
    OVERTAKING = 1 << 1, /* there, it relies on a command passing a gated one */
    USER_EVENTS = 1 << 2,
    FAILED_EVENTS = 1 << 3,
    CALLBACKS = 1 << 4,
    CALLBACK_ENQUEUES = 1 << 5,
    CALLBACK_SETS = 1 << 6,
    SPINS = 1 << 7,
    PROFILING = 1 << 8,
    MAPS = 1 << 9,
    OPENCL_1_1 = 1 << 10,
    BAD_CALLS = 1 << 11,
    QUEUE_RELEASES = 1 << 12,
    GATED_RELEASES = 1 << 13,
    FORGOTTEN_FLUSHES = 1 << 14,
    POLLS = 1 << 15,
    ALL_FEATURES = (1 << 16) - 1,

    /* Few drivers accept these, so they are had only by asking. */
    NULL_MARKERS = 1 << 16, /* clEnqueueMarker with no event */
    SET_PROPERTY = 1 << 17, /* a queue becomes out-of-order after it is created */

    /* The driver may pass a failure on to commands that do not wait for it. */
    SPREADING_FAILURES = 1 << 18,

    /* These are for judging check mode, and are had only by asking. */
    CALLBACK_CHAINS = 1 << 19,
    SLOW_KERNELS = 1 << 20
};

struct step {
    enum op op;
    int thread, queue, object;
    int context;
    set waits;
    bool in_callback; /* that of the CALLBACK just before it */
    bool out_of_order, fails, blocking, opencl_1_1, no_event;

    /* A CALLBACK's callback may first launch a kernel on a queue of its own and set itself on that,
     * this many times. From `unflushed_from` on, unless that is 0, it does not flush. */
    int links, unflushed_from;

    /* From plan_add. */
    set after; /* the steps that must have returned before it starts */
    set gates; /* the user events that it may stand behind */
    set holds; /* those that may keep it from returning */

    /* From plan_close. */
    bool doubtful; /* behind a failed user event, so that any outcome is right */
    int source;    /* the step whose buffer it reads; NONE for a new one */
    uint32_t operand, value;
    set checks; /* the reads and maps whose data must be there once it has returned */
};

struct plan {
    unsigned seed, features;
    int threads, count;
    int chosen; /* the steps before those that plan_close added */
    struct step steps[MAX_STEPS];

    set queues, events; /* not yet released */
    set users, unset;
    set closed; /* unset, or set by a callback that is itself behind a closed one */
};

static inline bool is_command(const struct step *step)
{
    return step->op >= KERNEL && step->op <= LAST_RELEASE;
}

static inline bool takes_queue(const struct step *step)
{
    return step->op >= KERNEL && step->op <= FINISH;
}

/* plan.c */
struct plan plan_new(unsigned seed, unsigned features, int threads);
bool plan_add(struct plan *plan, struct step step);
set plan_steps(const struct plan *plan, enum op op);
set plan_commands(const struct plan *plan, int queue);
void plan_close(struct plan *plan);

/* expect.c: fills in the data that each step reads, writes and checks. */
void plan_expect(struct plan *plan);

/* generate.c */
struct plan plan_generate(unsigned seed, unsigned features, int most_threads);

/* features.c: the features in a list with commas. */
unsigned features_named(char *names);

/* reduce.c: a plan without one step and whatever needed it; the smallest found that still fails. */
struct plan plan_without(const struct plan *plan, int index);
struct plan plan_reduce(struct plan plan, bool (*fails)(const struct plan *));

/* print.c */
extern const char *const op_names[OPS];
void plan_print(const struct plan *plan, FILE *file);

#endif
