/* What the programs that hang share. */
#ifndef HANGS_HANGING_H
#define HANGS_HANGING_H

#include "support/stage.h"

#define CALLBACK(name)                                                                             \
    static void CL_CALLBACK name(__attribute__((unused)) cl_event event,                           \
                                 __attribute__((unused)) cl_int status,                            \
                                 __attribute__((unused)) void *given)

_Noreturn void stay(void);

/* Kernels that take no arguments. The one named never_ends does not, on any driver. */
cl_program idle_program(void);
cl_event launch(cl_command_queue queue, cl_kernel kernel);
cl_event launch_endless(cl_command_queue queue);

void *extension(const char *name);

/* The simulated driver will never return from this call. */
void stick_in(const char *call);

#endif
