/* Launches for KERNEL_DIR to record. */
#include <signal.h>

#include "support/stage.h"

static cl_kernel kernel_of(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    return kernel;
}

static void launch_row(cl_kernel kernel, size_t global, cl_int count)
{
    CL(clSetKernelArg(kernel, 1, sizeof count, &count));
    CL(clEnqueueNDRangeKernel(a, kernel, 1, NULL, &global, &(size_t){8}, 0, NULL, NULL));
}

/* One work-item each, so that pocl compiles the kernel only once. */
SCENARIO(kinds_of_launch)
{
    cl_kernel kernel = kernel_of("kernel void k(global int *v, int i, uchar c, short s, ulong l,\n"
                                 "              int4 four, int8 eight, local int *tile) {}");
    CL(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){-5}));
    CL(clSetKernelArg(kernel, 2, sizeof(cl_uchar), &(cl_uchar){200}));
    CL(clSetKernelArg(kernel, 3, sizeof(cl_short), &(cl_short){300}));
    CL(clSetKernelArg(kernel, 4, sizeof(cl_ulong), &(cl_ulong){1ULL << 40}));
    CL(clSetKernelArg(kernel, 5, sizeof(cl_int4), &(cl_int4){{1, 2, 3, -4}}));
    CL(clSetKernelArg(kernel, 6, sizeof(cl_int8), &(cl_int8){{0}}));
    CL(clSetKernelArg(kernel, 7, 64, NULL));
    EXPECT(clSetKernelArg(kernel, 1, 1, "wrong size") != CL_SUCCESS);

    const size_t ones[] = {1, 1, 1}, offset[] = {7, 9};
    for (int twice = 0; twice < 2; twice++) {
        cl_mem other = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
        CL(clSetKernelArg(kernel, 0, sizeof other, &other));
        CL(clEnqueueTask(a, kernel, 0, NULL, NULL));
        CL(clEnqueueNDRangeKernel(a, kernel, 2, offset, ones, NULL, 0, NULL, NULL));
    }
    cl_kernel clone = clCloneKernel(kernel, NULL);
    CL(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){6}));
    CL(clEnqueueNDRangeKernel(a, clone, 3, NULL, ones, ones, 0, NULL, NULL));
    EXPECT(clEnqueueNDRangeKernel(a, kernel, 4, NULL, ones, NULL, 0, NULL, NULL) != CL_SUCCESS);
    fetch_now(a, NULL);
}

/* The argument is the first of 1,000 time steps. It is killed after one launch of another size. */
SCENARIO(time_steps)
{
    cl_kernel kernel = kernel_of("kernel void k(global int *v, int count, int step)\n"
                                 "{ if (get_global_id(0) < count) barrier(CLK_LOCAL_MEM_FENCE); }");
    for (cl_int first = atoi(arguments[0]), step = first; step < first + 1000; step++) {
        CL(clSetKernelArg(kernel, 2, sizeof step, &step));
        launch_row(kernel, 16, 16);
    }
    launch_row(kernel, 32, 32);
    raise(SIGKILL);
}

/* With a count of 20, half of the last group returns, and the other half waits for it. */
SCENARIO(ragged_edge)
{
    cl_kernel kernel = kernel_of("kernel void k(global int *v, int count)\n"
                                 "{\n"
                                 "    local volatile int arrived;\n"
                                 "    arrived = 0;\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    if (get_global_id(0) >= count)\n"
                                 "        return;\n"
                                 "    atomic_inc(&arrived);\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    while (arrived < get_local_size(0))\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "}\n");
    launch_row(kernel, 16, 16);
    CL(clFinish(a));
    launch_row(kernel, 24, 20);
    CL(clFinish(a));
}
