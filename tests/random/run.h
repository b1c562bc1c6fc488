/* Runs plans on the first platform. Any fault ends the process, with a line on stderr. */
#ifndef FUZZ_RUN_H
#define FUZZ_RUN_H

#include <CL/cl.h>
#include <pthread.h>

#include "plan.h"

/* What one step works with. */
struct slot {
    struct run *run;
    cl_command_queue queue;
    cl_event event;
    cl_mem buffer;
    cl_kernel kernel;
    uint32_t host;
    uint32_t *data; /* where a read or map puts its value */

    struct chain {
        cl_command_queue queue;
        cl_mem buffer;
        cl_kernel kernel;
        int launched;
    } chain;
};

/* What a run gave, by step. It is kept because a doubtful step has no one right outcome. */
enum result { RETURN_CODE, CALLBACK_STATUS, LAST_WAIT_CODE, DATA, RESULTS };

struct results {
    uint32_t of[RESULTS][MAX_STEPS];
};

struct run;

/* Called after each step of the first thread. */
typedef void observer(const struct run *run, int step);

struct run_options {
    observer *observe;
    void (*pace)(int step, bool returned); /* called before and after every step */
    void (*spinning)(void);                /* called in each turn of a wait on memory */
    bool failures_settle; /* the driver's waits can be trusted after a failed user event */
};

struct run {
    struct plan plan;
    struct run_options options;
    struct results results;
    struct slot slots[MAX_STEPS];

    pthread_mutex_t mutex; /* guards the two sets */
    pthread_cond_t changed;
    set returned, called_back;
};

/* run.c */
cl_platform_id run_open(void);
const struct results *run_plan(const struct plan *plan, struct run_options options);
cl_context run_context(const struct step *step);
cl_mem run_source(const struct run *run, const struct step *step);
void run_await(struct run *run, const set *done, set steps);
void run_announce(struct run *run, set *done, int step);
void run_check_data(const struct run *run, set steps);
cl_command_queue run_new_queue(const struct step *step, unsigned features);
__attribute__((format(printf, 1, 2), noreturn)) void fail(const char *format, ...);

/* step.c */
void step_execute(struct run *run, int index);

/* model.c: checks each step's inserted flushes. It needs the simulated driver and one thread. */
void model_open(cl_platform_id platform);
observer model_observe;

#endif
