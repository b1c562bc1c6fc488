/* load KIND LAUNCHES [N]: runs one workload, checks that every kernel ran, and prints its cost. */
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "null.h"

#define MAX_LANES 65536
#define KERNELS 8
#define WARM_UP (3L * KERNELS) /* some drivers compile for each size */

/* A queue, with a kernel that counts its own launches in a buffer. */
static struct lane {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem counter;
} lanes[MAX_LANES];

static cl_context context;
static long launches, n;
static atomic_long callbacks_owed;

static void check(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "load: %s\n", what);
        exit(1);
    }
}

static void launch(const struct lane *lane, const cl_event *after, cl_event *event)
{
    static const size_t one = 1;
    if (clEnqueueNDRangeKernel(lane->queue, lane->kernel, 1, NULL, &one, &one, after != NULL, after,
                               event) != CL_SUCCESS)
        check(false, "a launch failed");
}

static long count(const struct lane *lane, unsigned long *flushes)
{
    cl_int value = 0;
    struct null_counts counts;
    check(!clEnqueueReadBuffer(lane->queue, lane->counter, CL_TRUE, 0, sizeof value, &value, 0,
                               NULL, NULL),
          "a read failed");
    if (clGetCommandQueueInfo(lane->queue, NULL_COUNTS, sizeof counts, &counts, NULL))
        return value;
    *flushes += counts.flushes;
    return (long)counts.launches;
}

static void *plain(void *lane)
{
    for (long i = 0; i < launches; i++)
        launch(lane, NULL, NULL);
    return NULL;
}

static void with_events(bool release)
{
    for (long i = 0; i < launches; i++) {
        cl_event event;
        launch(lanes, NULL, &event);
        if (release)
            clReleaseEvent(event);
    }
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
    callbacks_owed--;
}

static void with_callbacks(void)
{
    callbacks_owed = launches;
    for (long i = 0; i < launches; i++) {
        cl_event event;
        launch(lanes, NULL, &event);
        check(!clSetEventCallback(event, CL_COMPLETE, call_back, NULL), "a callback was refused");
        clReleaseEvent(event);
    }
}

/* The next five are what real hosts do. Each takes eight kernels in turn, with three sizes, and
 * sets an argument before each launch. */
static cl_kernel kernels[KERNELS];

static void step(long i, const cl_event *after, cl_event *event)
{
    static const size_t sizes[] = {1, 2, 4};
    cl_kernel kernel = kernels[i % KERNELS];
    if (clSetKernelArg(kernel, 0, sizeof lanes->counter, &lanes->counter) ||
        clEnqueueNDRangeKernel(lanes->queue, kernel, 1, NULL, &sizes[i % 3], NULL, after != NULL,
                               after, event))
        check(false, "a launch failed");
}

static void layers(void)
{
    for (long i = 1; i <= launches; i++) {
        cl_int value;
        step(i, NULL, NULL);
        if (i % 200 == 0)
            clEnqueueReadBuffer(lanes->queue, lanes->counter, CL_TRUE, 0, sizeof value, &value, 0,
                                NULL, NULL);
    }
}

static void profiled(void)
{
    cl_event events[64];
    for (long done = 0, batch; done < launches; done += batch) {
        batch = launches - done < 64 ? launches - done : 64;
        for (long i = 0; i < batch; i++)
            step(done + i, NULL, &events[i]);
        clFinish(lanes->queue);
        for (long i = 0; i < batch; i++) {
            cl_ulong end;
            clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
            clReleaseEvent(events[i]);
        }
    }
}

static void chained(void)
{
    cl_event before = NULL, event;
    for (long i = 0; i < launches; i++, before = event) {
        step(i, before ? &before : NULL, &event);
        if (before)
            clReleaseEvent(before);
    }
    clReleaseEvent(before);
}

static void synchronous(void)
{
    for (long i = 0; i < launches; i++) {
        cl_event event;
        step(i, NULL, &event);
        clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
}

static void notified(void)
{
    callbacks_owed = launches;
    for (long i = 0; i < launches; i++) {
        cl_event event;
        step(i, NULL, &event);
        check(!clSetEventCallback(event, CL_COMPLETE, call_back, NULL), "a callback was refused");
        clFlush(lanes->queue);
        clReleaseEvent(event);
    }
}

/* The first queue holds a gated command for each other queue, which waits for that command. */
static void gated_queues(void)
{
    static cl_event gates[MAX_LANES];
    for (long i = 1; i <= n; i++) {
        cl_event produced;
        gates[i] = clCreateUserEvent(context, NULL);
        launch(&lanes[0], &gates[i], &produced);
        launch(&lanes[i], &produced, NULL);
        clReleaseEvent(produced);
        clFlush(lanes[i].queue);
    }
    for (long i = 1; i <= n; i++) {
        check(!clSetUserEventStatus(gates[i], CL_COMPLETE), "a user event cannot be set");
        clReleaseEvent(gates[i]);
        clFinish(lanes[i].queue);
    }
    launches = 2 * n;
}

/* Each n-th launch is on the second queue, and waits for the one before it on the first. */
static void pipeline(bool finish)
{
    for (long i = 0; i < launches; i += n) {
        cl_event event;
        for (long j = 2; j < n; j++)
            launch(&lanes[0], NULL, NULL);
        launch(&lanes[0], NULL, &event);
        launch(&lanes[1], &event, NULL);
        clReleaseEvent(event);
        if (finish)
            clFinish(lanes[1].queue);
    }
}

static void threads(void)
{
    pthread_t all[256];
    check(n <= 256, "too many threads");
    for (long i = 0; i < n; i++)
        check(!pthread_create(&all[i], NULL, plain, &lanes[i]), "cannot start a thread");
    for (long i = n; i--;)
        pthread_join(all[i], NULL);
    launches *= n;
}

static void set_up(long lane_count, cl_command_queue_properties properties)
{
    const char *source =
        "#define TICK(n) kernel void tick##n(global int *c) { if (!get_global_id(0)) ++*c; }\n"
        "TICK(0) TICK(1) TICK(2) TICK(3) TICK(4) TICK(5) TICK(6) TICK(7)";
    cl_platform_id platform;
    cl_device_id device;
    check(!clGetPlatformIDs(1, &platform, NULL) &&
              !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
          "no OpenCL device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(!clBuildProgram(program, 1, &device, "", NULL, NULL), "the kernel does not build");
    for (struct lane *lane = lanes; lane < lanes + lane_count; lane++) {
        lane->queue = clCreateCommandQueue(context, device, properties, NULL);
        lane->kernel = clCreateKernel(program, "tick0", NULL);
        lane->counter =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(cl_int), &(cl_int){0}, NULL);
        clSetKernelArg(lane->kernel, 0, sizeof lane->counter, &lane->counter);
        launch(lane, NULL, NULL); /* some drivers compile here */
    }
    for (int i = 0; i < KERNELS; i++)
        kernels[i] =
            clCreateKernel(program, (char[]){'t', 'i', 'c', 'k', (char)('0' + i), 0}, NULL);
    for (long i = 0; i < WARM_UP; i++)
        step(i, NULL, NULL);
    for (struct lane *lane = lanes; lane < lanes + lane_count; lane++)
        count(lane, &(unsigned long){0});
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static struct rusage usage(int who)
{
    struct rusage result;
    getrusage(who, &result);
    return result;
}

static long other_threads_wakeups(void)
{
    return usage(RUSAGE_SELF).ru_nvcsw - usage(RUSAGE_THREAD).ru_nvcsw;
}

/* Not ru_maxrss, which counts the parent's memory from before the exec. */
static long peak_kb(void)
{
    char line[256];
    long kb = 0;
    FILE *status = fopen("/proc/self/status", "r");
    check(status, "cannot read /proc/self/status");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
            kb = strtol(line + strlen("VmHWM:"), NULL, 10);
    fclose(status);
    return kb;
}

int main(int argc, char **argv)
{
    check(argc >= 3, "usage: load KIND LAUNCHES [N]");
#define IS(kind) (!strcmp(argv[1], kind))
    launches = strtol(argv[2], NULL, 10);
    n = argc > 3 ? strtol(argv[3], NULL, 10) : 2;
    long lane_count = IS("threads") || IS("queues") ? n : IS("gated") ? n + 1 : 2;
    long wakeups = 0, ran = -WARM_UP;
    check(n > 0 && lane_count <= MAX_LANES, "N is out of range");
    set_up(lane_count, IS("profiled") ? CL_QUEUE_PROFILING_ENABLE : 0);

    double start = now_ns();
    if (IS("plain")) {
        plain(lanes);
    } else if (IS("events") || IS("leaks")) {
        with_events(IS("events"));
    } else if (IS("callbacks")) {
        with_callbacks();
    } else if (IS("layers")) {
        layers();
    } else if (IS("profiled")) {
        profiled();
    } else if (IS("chained")) {
        chained();
    } else if (IS("synchronous")) {
        synchronous();
    } else if (IS("notified")) {
        notified();
    } else if (IS("gated")) {
        gated_queues();
    } else if (IS("pipeline") || IS("owes")) {
        pipeline(IS("owes"));
    } else if (IS("queues")) { /* waits that need two queues of the many */
        n = 2;
        pipeline(true);
    } else if (IS("threads")) {
        threads();
        lane_count = n;
    } else if (IS("sleeps")) {
        plain(lanes);
        usleep((useconds_t)n * 1000);
    } else if (IS("idle")) {
        plain(lanes);
        sleep(1);
        wakeups = -other_threads_wakeups();
        sleep((unsigned)n);
        wakeups += other_threads_wakeups();
    } else {
        check(false, "no such workload");
    }

    unsigned long flushes = 0;
    long used = IS("queues") ? 2 : lane_count;
    for (long i = 0; i < used; i++)
        ran += count(&lanes[i], &flushes) - 1;
    while (callbacks_owed)
        usleep(100);
    double elapsed = now_ns() - start;
    check(ran == launches, "some kernels did not run");
    printf("{\"ns\": %.0f, \"flushes\": %lu, \"kb\": %ld, \"wakeups\": %ld}\n", elapsed, flushes,
           peak_kb(), wakeups);
    return 0;
}
