#include "hanging.h"

void stay(void)
{
    for (;;)
        pause();
}

cl_program idle_program(void)
{
    const char *source = "kernel void never_ends() { for (volatile int on = 1; on;); }\n"
                         "kernel void ping() {}\n"
                         "kernel void pong() {}\n"
                         "kernel void fails() {}\n";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

cl_event launch(cl_command_queue queue, cl_kernel kernel)
{
    cl_event event;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){8}, NULL, 0, NULL, &event));
    return event;
}

cl_event launch_endless(cl_command_queue queue)
{
    return launch(queue, clCreateKernel(idle_program(), "never_ends", NULL));
}

void *extension(const char *name)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    return clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void stick(const struct sim_call *call, void *name)
{
    if (!strcmp(call->name, name))
        stay();
}

void stick_in(const char *call)
{
    sim->set_hook(stick, (void *)call);
}
