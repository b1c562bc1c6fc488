/* Long runs of launches, as in an inference, of which one sticks or fails. */
#include "hanging.h"

static cl_kernel kernel_named(cl_program program, const char *name)
{
    return clCreateKernel(program, name, NULL);
}

static cl_event launch_sized(cl_command_queue queue, cl_kernel kernel, size_t size, cl_event after)
{
    cl_event event;
    CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){size, 2}, (size_t[]){1, 2},
                              after != NULL, after ? &after : NULL, &event));
    return event;
}

/* The arguments are the number of layers, the kernel of the middle one in the third round, and
 * optionally that the queue is out-of-order. Each layer has another size. */
SCENARIO(one_layer_differs)
{
    cl_program program = idle_program();
    cl_kernel usual[] = {kernel_named(program, "ping"), kernel_named(program, "pong")};
    cl_kernel odd = kernel_named(program, arguments[1]);
    cl_command_queue queue = arguments[2] ? new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) : a;
    int layers = atoi(arguments[0]);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < layers; i++)
            launch_sized(queue, round == 2 && i == layers / 2 ? odd : usual[i % 2], 1 + i, NULL);
        clFinish(queue);
    }
    stay();
}

SCENARIO(many_kernels)
{
    static char source[16384] = "kernel void never_ends() {}\n";
    for (int i = 0; i < 300; i++)
        sprintf(source + strlen(source), "kernel void k%d() {}\n", i);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    for (int i = 0; i < 600; i++) {
        char name[16];
        sprintf(name, "k%d", i % 300);
        launch(a, kernel_named(program, name));
        if (i == 400)
            launch(a, kernel_named(program, "never_ends"));
    }
    CL(clFinish(a));
}

/* The program has seen the first launches end, and waits for one that is not the last. */
SCENARIO(waits_in_the_middle)
{
    cl_program program = idle_program();
    cl_kernel ping = kernel_named(program, "ping");
    cl_event early = launch(a, ping);
    launch(a, ping);
    cl_event stuck = launch_endless(a);
    launch(a, ping);
    launch(a, kernel_named(program, "pong"));
    CL(clWaitForEvents(1, &early));
    CL(clWaitForEvents(1, &stuck));
}

/* The simulated driver gives a released kernel's handle to the next. */
SCENARIO(handle_is_reused)
{
    cl_program program = idle_program();
    cl_kernel first = kernel_named(program, "never_ends");
    launch_sized(a, first, 1, arguments[0] ? new_gate() : NULL);
    CL(clReleaseKernel(first));
    cl_kernel second = kernel_named(program, "ping");
    EXPECT(second == first);
    launch(a, second);
    CL(clFinish(a));
}

/* Some devices run one kernel at a time. */
SCENARIO(device_is_held)
{
    launch_endless(b);
    flush(b);
    step(a, NULL);
    stick_in("clFinish");
    CL(clFinish(a));
}

/* Serial mode must not wait for the first launch, and so cannot say that it has ended. */
SCENARIO(stuck_behind_opened_gate)
{
    cl_program program = idle_program();
    cl_event gate = new_gate();
    launch_sized(a, kernel_named(program, "never_ends"), 1, gate);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    launch(a, kernel_named(program, "ping"));
}

/* Serial mode could hang this by waiting for either launch. */
SCENARIO(launches_behind_gates)
{
    cl_event gate = new_gate(), cancelled = new_gate();
    step(a, gate);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clSetUserEventStatus(cancelled, -1));
    launch_sized(b, kernel_named(idle_program(), "ping"), 1, cancelled);
    fetch_now(a, NULL);
}

SCENARIO(stuck_inside_launch)
{
    cl_kernel kernel = kernel_named(idle_program(), "ping");
    stick_in(arguments[0]);
    launch_sized(a, kernel, 5, NULL);
}

/* As after a lost device, the program drops the error and waits for a result outside OpenCL. */
SCENARIO(drops_errors)
{
    cl_program program = idle_program();
    for (int i = 0; i < 10; i++) {
        launch(a, kernel_named(program, "ping"));
        cl_event failed = launch(a, kernel_named(program, "fails"));
        EXPECT(clWaitForEvents(1, &failed) != CL_SUCCESS);
    }
    puts("dropped");
    stay();
}

SCENARIO(drops_a_cancellation)
{
    cl_event gate = new_gate(), read = fetch(a, gate);
    CL(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    EXPECT(clWaitForEvents(1, &read) != CL_SUCCESS);
    stay();
}
