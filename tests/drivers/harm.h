/* What the scenarios of this folder share. */
#ifndef HARM_H
#define HARM_H

#include "support/stage.h"

static inline void open_gate(cl_event gate)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* The control. With CARELESS set, the program makes the flush that a careless library would. */
static inline void careless_flush(cl_command_queue queue)
{
    if (getenv("CARELESS"))
        flush(queue);
}

/* Long enough for the timer, at the delay that these tests give it. */
static inline void let_timer_run(void)
{
    usleep(30000);
}

/* On an FPGA, a kernel may run until the program launches another, or for as long as it lives. */
static inline cl_event launch_endless(cl_command_queue queue)
{
    const char *source = "kernel void never_ends(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_event event;
    CL(clEnqueueTask(queue, clCreateKernel(program, "never_ends", NULL), 0, NULL, &event));
    return event;
}

/* Keeps more new events than the library has records for. */
static inline void overflow_event_table(cl_command_queue queue)
{
    for (int i = 0; i < 17000; i++)
        marker(queue, NULL);
    CL(clFinish(queue));
}

#endif
