/* Programs that print when their work was flushed. A busy machine can only make that later. */
#include "support/measure.h"
#include "support/stage.h"

static int number(int index)
{
    return (int)strtol(arguments[index], NULL, 10);
}

static void spin(cl_command_queue queue)
{
    long start = now_ms();
    fetch(queue, step(queue, NULL));
    AWAIT(fetched == expected);
    printf("%ld\n", now_ms() - start);
}

static void await_callback(cl_command_queue queue)
{
    atomic_int calls = 0;
    long start = now_ms();
    CL(clSetEventCallback(step(queue, NULL), CL_COMPLETE, count_call, &calls));
    AWAIT(calls);
    printf("%ld\n", now_ms() - start);
}

/* These three wait as often as the argument says, and print how many milliseconds each took. */

SCENARIO(spins)
{
    for (int left = number(0); left > 0; left--)
        spin(a);
}

SCENARIO(spins_on_fresh_queues)
{
    for (int left = number(0); left > 0; left--)
        spin(new_queue(0));
}

SCENARIO(awaits_callbacks)
{
    for (int left = number(0); left > 0; left--)
        await_callback(a);
    fetch_now(a, NULL);
}

SCENARIO(spins_on_one_queue_then_another)
{
    spin(a);
    spin(b);
}

/* It goes on long after the library's flush, so it cannot have been waiting for that. */
SCENARIO(sleeps_then_spins)
{
    step(a, NULL);
    AWAIT(!sim->unflushed(a));
    usleep(500000);
    CL(clFinish(a));
    spin(a);
}

/* Prints the age of the oldest work at each of some flushes. The arguments are how many of those
 * there are, the commands in each millisecond, and whether a buffer is released with them. */
SCENARIO(keeps_enqueuing)
{
    for (int round = 0; round < number(0); round++) {
        unsigned flushes = sim->flushes(a);
        long start = now_ms();
        while (sim->flushes(a) == flushes && now_ms() < start + 5000) {
            for (int i = 0; i < number(1); i++)
                CL(clReleaseEvent(marker(a, NULL)));
            if (number(2))
                CL(clReleaseMemObject(clCreateBuffer(context, 0, 1, NULL, NULL)));
            usleep(1000);
        }
        printf("%ld\n", now_ms() - start);
        CL(clFinish(a));
    }
    fetch_now(a, NULL);
}

/* Prints how many commands are still kept back once a callback has been set. The argument is for
 * how many earlier ones it has relied on the library. */
SCENARIO(sets_a_callback)
{
    static atomic_int calls;
    for (int left = number(0); left > 0; left--)
        await_callback(a);
    CL(clSetEventCallback(fetch(a, step(a, NULL)), CL_COMPLETE, count_call, &calls));
    printf("%u\n", sim->unflushed(a));
    CL(clFinish(a));
    AWAIT(calls);
}

/* It makes every flush that it owes, after as many launches as the argument says. */
SCENARIO(callback_on_each_launch)
{
    enum { LAUNCHES = 1000 };
    static atomic_int calls;
    unsigned before = sim->flushes(a), own = 0;
    for (int i = 1; i <= LAUNCHES; i++) {
        CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, count_call, &calls));
        if (i % number(0) == 0) {
            flush(a);
            own++;
        }
    }
    fetch_now(a, NULL);
    AWAIT(calls == LAUNCHES);
    printf("%u\n", sim->flushes(a) - before - own);
}

/* Each frame launches on a new buffer, which the driver keeps until the launch has run. Prints by
 * how many megabytes the process grew. */
SCENARIO(temporary_buffers)
{
    enum { FRAMES = 100, SIZE = 4 << 20 };
    static char pixels[SIZE];
    memset(pixels, 1, sizeof pixels);
    long before = process_status("VmHWM:");
    for (int i = 0; i < FRAMES; i++) {
        cl_mem frame = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, pixels, NULL);
        cl_uint kept = expected;
        cl_kernel kernel = next_step();
        expected = kept;
        CL(clSetKernelArg(kernel, 0, sizeof frame, &frame));
        CL(clEnqueueNDRangeKernel(a, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
        CL(clReleaseKernel(kernel));
        CL(clReleaseMemObject(frame));
        usleep(5000);
    }
    printf("%ld\n", (process_status("VmHWM:") - before) >> 10);
    fetch_now(a, NULL);
}

/* Prints the most commands that the driver kept back, and the number of flushes. The argument is
 * how often the program flushes by itself, or 0. */
SCENARIO(burst_in_one_batch)
{
    unsigned most = 0, before = sim->flushes(a);
    for (int i = 1; i <= 400; i++) {
        step(a, NULL);
        if (sim->unflushed(a) > most)
            most = sim->unflushed(a);
        if (number(0) && i % number(0) == 0)
            flush(a);
    }
    printf("%u\n%u\n", most, sim->flushes(a) - before);
    fetch_now(a, NULL);
}

/* The start of a burst must arrive before the program asks for anything. */
SCENARIO(burst_starts_early)
{
    fetch(a, step(a, NULL));
    for (int i = 0; i < 40; i++)
        marker(a, NULL);
    AWAIT(fetched == expected);
    CL(clFinish(a));
}

/* Each queue's commands count for that queue alone. */
SCENARIO(burst_over_three_queues)
{
    for (int i = 0; i < 10; i++) {
        marker(a, NULL);
        marker(b, NULL);
        marker(c, NULL);
    }
    printf("%u\n", sim->flushes(a) + sim->flushes(b) + sim->flushes(c));
    fetch_now(a, NULL);
}

/* On some drivers, a flush behind the gate would never return. */
SCENARIO(burst_behind_gate)
{
    cl_event gate = new_gate();
    step(a, gate);
    for (int i = 0; i < 40; i++)
        step(a, NULL);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(a, NULL);
}
