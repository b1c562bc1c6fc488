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
};

struct run {
    struct plan plan;
    struct slot slots[MAX_STEPS];

    pthread_mutex_t mutex; /* guards the two sets */
    pthread_cond_t changed;
    set returned, called_back;
};

/* Called after each step that is not in a callback. */
typedef void observer(const struct run *run, int step);

/* run.c */
cl_platform_id run_open(void);
void run_plan(const struct plan *plan, observer *observe);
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
