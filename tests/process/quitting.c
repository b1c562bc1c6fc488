/* Programs that exit at an awkward moment. */
#include <signal.h>

#include "support/measure.h"
#include "support/stage.h"

static long quit_at;

/* It ends the process, since a driver's own handlers need not survive work that is running. */
static void print_time_of_exit(void)
{
    printf("%ld\nright\n", now_ms() - quit_at);
    _exit(0);
}

static cl_kernel endless_kernel(void)
{
    const char *source = "kernel void never_ends(global uint *p)\n"
                         "{\n"
                         "    uint x = *p;\n"
                         "    for (uint i = 0; i < 20000; i++)\n"
                         "        x = x * 1664525 + (x >> 7) + i;\n"
                         "    *p = x;\n"
                         "}\n";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "never_ends", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    return kernel;
}

/* The argument is the number of queues, each with work for minutes, which a query has flushed. */
SCENARIO(quit_with_backlog)
{
    cl_kernel kernel = endless_kernel();
    for (long left = strtol(arguments[0], NULL, 10); left > 0; left--) {
        cl_command_queue queue = new_queue(0);
        for (int i = 0; i < 2000; i++)
            CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16384}, NULL, 0, NULL,
                                      NULL));
        status_of(marker(queue, NULL));
    }
    atexit(print_time_of_exit);
    quit_at = now_ms();
    exit(0);
}

/* Stands for a driver's handler, which frees what running work uses. */
static void tear_down(void)
{
    stage_check();
    puts("right");
}

/* For a driver that takes its time. The work is flushed for the other queue's sake. */
SCENARIO(quit_after_first_launch)
{
    marker(b, fetch(a, step(a, NULL)));
    flush(b);
    atexit(tear_down);
    exit(0);
}

/* The simulated driver has one lock, so it would not survive an exit from inside it. */
static void quit(int number)
{
    static volatile sig_atomic_t quitting;
    (void)number;
    if (quitting || (sim && sim->in_call()))
        return;
    quitting = true;
    alarm(20);
    exit(0); /* NOLINT(bugprone-signal-handler) */
}

static void clean_up(void)
{
    if (!strcmp(arguments[0], "finish"))
        CL(clFinish(b));
    else if (!strcmp(arguments[0], "enqueue"))
        marker(b, NULL);
    CL(clReleaseCommandQueue(b));
    puts("right");
}

/* The argument is what the exit handler does before it releases a queue. */
SCENARIO(interrupt_a_polling_loop)
{
    cl_event never = marker(a, new_gate());
    flush(a);
    status_of(never);
    atexit(clean_up);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = quit}, NULL);
    struct sigevent to_this_thread = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    to_this_thread._sigev_un._tid = gettid();
    timer_t timer;
    EXPECT(timer_create(CLOCK_MONOTONIC, &to_this_thread, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 2000000}}, NULL);
    for (;;)
        status_of(never);
}
