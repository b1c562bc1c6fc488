/* Waits that no flush ends. The tests find a line by the name in its comment. */
#include "support/stage.h"

static const size_t one = 1;

SCENARIO(never_set)
{
    cl_event gate = clCreateUserEvent(context, NULL), e;                          /* create */
    CL(clEnqueueWriteBuffer(a, data, CL_FALSE, 0, 4, &expected, 1, &gate, &e));   /* write */
    CL(clEnqueueNDRangeKernel(b, next_step(), 1, NULL, &one, NULL, 1, &e, NULL)); /* launch */
    if (arguments[0])
        CL(clReleaseEvent(gate));
    CL(clFinish(b)); /* finish */
}

SCENARIO(poll_never_set)
{
    poll_status(marker(a, new_gate()));
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    EXPECT(event);
    CL(clSetUserEventStatus(gate, status));
}

SCENARIO(waits_for_itself)
{
    cl_event gate = new_gate(), behind = marker(a, gate);
    CL(clSetEventCallback(behind, CL_COMPLETE, open_gate, gate)); /* circle */
    CL(clWaitForEvents(1, &behind));                              /* await */
}

static cl_program build(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static void launch_endless_kernel(void)
{
    cl_program program = build("kernel void never_ends() {}", NULL);
    cl_kernel kernel = clCreateKernel(program, "never_ends", NULL);
    const size_t global[] = {64, 8}, local[] = {16, 1};
    CL(clEnqueueNDRangeKernel(a, kernel, 2, NULL, global, local, 0, NULL, NULL)); /* endless */
}

SCENARIO(endless_producer)
{
    launch_endless_kernel();
    fetch_now(b, marker(a, NULL));
}

SCENARIO(fresh_markers)
{
    launch_endless_kernel();
    for (cl_event e; status_of(e = marker(a, NULL)) != CL_COMPLETE; usleep(1000))
        CL(clReleaseEvent(e));
}

/* Each work-item waits for the next, which a CPU has yet to start. */
SCENARIO(spinning_kernel)
{
    const char *source = "kernel void diffuse(global uint *out)\n"
                         "{\n"
                         "    local volatile int done[ROWS];\n"
                         "    int row = get_local_id(0);\n"
                         "    done[row] = 0;\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    while (row + 1 < ROWS && !done[row + 1])\n"
                         "        ;\n"
                         "    done[row] = 1;\n"
                         "}\n";
    cl_kernel kernel = clCreateKernel(build(source, "-D ROWS=64"), "diffuse", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    CL(clEnqueueNDRangeKernel(a, kernel, 1, NULL, &(size_t){64}, &(size_t){64}, 0, NULL, NULL));
    CL(clFinish(a));
}

static void stall(const struct sim_call *call, void *unused)
{
    (void)unused;
    while (!strcmp(call->name, "clFinish"))
        pause();
}

SCENARIO(stuck_driver)
{
    marker(a, NULL);
    sim->set_hook(stall, NULL);
    CL(clFinish(a));
}

static void *open_late(void *gate)
{
    usleep(1000 * (unsigned)atoi(arguments[1]));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* So many waits of so many milliseconds. */
SCENARIO(only_slow)
{
    for (int left = atoi(arguments[0]); left > 0; left--) {
        cl_event gate = new_gate(), read = fetch(a, gate);
        pthread_t opener = spawn(open_late, gate);
        if (arguments[2])
            poll_status(read);
        else
            CL(clFinish(a));
        pthread_join(opener, NULL);
    }
}
