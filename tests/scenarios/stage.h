/* What a scenario works with. Run as `PROGRAM NAME`, it prints "ready" once OpenCL is set up and
 * "right" at the end. One that goes wrong prints why and exits 1. */
#ifndef SCENARIOS_STAGE_H
#define SCENARIOS_STAGE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/sim.h"

#define SCENARIO(name)                                                                             \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void offer_##name(void)                                    \
    {                                                                                              \
        offer(#name, name);                                                                        \
    }                                                                                              \
    static void name(void)

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define CL(call) EXPECT((call) == CL_SUCCESS)

/* Waits without calling OpenCL. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    pause_in_loop()

void offer(const char *name, void (*scenario)(void));
_Noreturn void fail(const char *file, int line, const char *condition);
void pause_in_loop(void);
pthread_t spawn(void *(*run)(void *), void *argument);

extern char **arguments; /* those after the scenario's name */
extern cl_device_id device;
extern cl_context context;
extern const struct sim_control *sim; /* NULL on a real driver */

/* Queues are named a, b, c and so on, in order of creation. The first three exist. */
extern cl_command_queue a, b, c;
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_event new_gate(void);

/* The data is one word. Each step changes it, so that no other order gives the same result. */
extern cl_mem data;
extern cl_uint expected;
extern volatile cl_uint fetched;
cl_kernel next_step(void);

/* `after` may be NULL. */
cl_event step(cl_command_queue queue, cl_event after);
cl_event store(cl_command_queue queue, cl_event after);
cl_event fetch(cl_command_queue queue, cl_event after);
cl_event marker(cl_command_queue queue, cl_event after);
void fetch_now(cl_command_queue queue, cl_event after);

/* The program's own flush. On the simulated driver, the last line names the queue of every other.
 */
void flush(cl_command_queue queue);

cl_int status_of(cl_event event);
void poll_status(cl_event event);

/* A callback that counts its calls in the atomic_int that it is given. */
void CL_CALLBACK count_call(cl_event event, cl_int status, void *calls);

#endif
