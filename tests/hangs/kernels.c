/* Hangs on what the device is doing. */
#include <CL/cl_ext.h>

#include "hanging.h"

#define BACKLOG 20000

/* The argument says which cl_kernel each launch after the endless one uses. */
SCENARIO(backlog)
{
    cl_program program = idle_program();
    const char *names[] = {"ping", strstr(arguments[0], "alternating") ? "pong" : "ping"};
    cl_kernel kept[] = {clCreateKernel(program, names[0], NULL),
                        clCreateKernel(program, names[1], NULL)};
    launch_endless(a);
    for (int i = 0; i < BACKLOG; i++) {
        cl_kernel kernel = strstr(arguments[0], "new") ? clCreateKernel(program, names[i % 2], NULL)
                           : strstr(arguments[0], "alternating") ? kept[i % 2]
                                                                 : kept[0];
        CL(clEnqueueTask(a, kernel, 0, NULL, NULL));
    }
    CL(clFinish(a));
}

SCENARIO(stuck_among_transfers)
{
    for (int i = 0; i < 40; i++)
        fetch(a, NULL);
    launch_endless(a);
    for (int i = 0; i < 40; i++)
        fetch(a, step(a, NULL));
    CL(clFinish(a));
}

/* There are more than the library keeps records of. */
SCENARIO(stuck_among_many_events)
{
    launch_endless(a);
    cl_event behind = marker(a, NULL);
    flush(a);
    for (int i = atoi(arguments[0]); i > 0; i--)
        marker(b, NULL);
    CL(clFinish(b));
    CL(clWaitForEvents(1, &behind));
}

/* The first kernel stands for one that reads a channel, which the second is to fill. */
SCENARIO(kernels_share_a_channel)
{
    launch_endless(a);
    step(b, NULL);
    CL(clFinish(a));
}

SCENARIO(kernel_from_binary)
{
    cl_program compiled = idle_program();
    size_t size;
    CL(clGetProgramInfo(compiled, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    CL(clGetProgramInfo(compiled, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CL(clReleaseProgram(compiled));
    cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    free((void *)binary);
    CL(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    launch(a, clCreateKernel(loaded, "never_ends", NULL));
    CL(clFinish(a));
}

static void CL_CALLBACK run_for_ever(__attribute__((unused)) void *unused)
{
    stay();
}

SCENARIO(native_kernel_never_returns)
{
    step(a, NULL);
    CL(clEnqueueNativeKernel(a, run_for_ever, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    step(a, NULL);
    CL(clFinish(a));
}

SCENARIO(semaphore_never_signalled)
{
    clCreateSemaphoreWithPropertiesKHR_fn create = extension("clCreateSemaphoreWithPropertiesKHR");
    clEnqueueWaitSemaphoresKHR_fn await = extension("clEnqueueWaitSemaphoresKHR");
    cl_semaphore_khr semaphore = create(context, NULL, NULL);
    CL(await(a, 1, &semaphore, NULL, 0, NULL, NULL));
    step(a, NULL);
    CL(clFinish(a));
}
