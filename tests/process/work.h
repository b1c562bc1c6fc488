/* What the cases of the `life` program share. A case that goes wrong prints why and exits 1. */
#ifndef LIFE_WORK_H
#define LIFE_WORK_H

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/sim/sim.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define CL(call) EXPECT((call) == CL_SUCCESS)

/* Waits without calling OpenCL. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    nap(1)

_Noreturn void fail(const char *file, int line, const char *condition);
void nap(long ms);

extern char **arguments; /* those after the case's name */
extern cl_context context;
extern cl_command_queue first, second;
extern const struct sim_control *sim; /* NULL on a real driver */

void set_up(void);
cl_command_queue new_queue(void);
cl_event new_gate(void);

/* The work is a kernel that adds one to a counter. `after` and `event` may be NULL. */
void add(cl_command_queue queue, cl_event after, cl_event *event);
cl_uint read_counter(cl_command_queue queue, cl_event after);

/* Enqueues a read that sets *landed when it runs. The counter must be above 0 by then. */
void send_counter(cl_command_queue queue, volatile cl_uint *landed);

/* Waits for a read that only the library's timer can start, and returns the counter. */
cl_uint spin_on_counter(cl_command_queue queue);

/* On the simulated driver: enqueues work, and returns once the timer is inside its clFlush. That
 * takes `ms`, or lasts until timer_is_held is cleared. */
extern atomic_bool timer_is_held;
extern size_t timer_stack_size;
void hold_timer(long ms);

bool preloaded(void);
int library_threads(void);

/* Does most things that the library keeps a record of, and checks the counter after each. */
void tour(bool flushes);

int case_tour(void), case_exit(void), case_exit_during_flush(void), case_work_at_exit(void),
    case_outlive_main(void), case_fork(void), case_fork_during_flush(void),
    case_fork_beside_threads(void), case_read_in_child(void), case_sigwait(void),
    case_interrupts(void), case_close_stderr(void), case_pending_sigpipe(void), case_idle(void),
    case_timer_stack(void), case_statuses(void), case_outwait_timer(void);

#endif
