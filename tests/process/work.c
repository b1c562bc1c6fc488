/* Set-up and small pieces of work. */
#include "work.h"

#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <time.h>

#include "support/sim/kernels.h"

cl_context context;
cl_command_queue first, second;
const struct sim_control *sim;
atomic_bool timer_is_held;
size_t timer_stack_size;

static cl_device_id device;
static cl_kernel kernel;
static cl_mem counter;

/* On stdout, because some cases close stderr. */
void fail(const char *file, int line, const char *condition)
{
    dprintf(STDOUT_FILENO, "%s:%d: expected %s\n", file, line, condition);
    _exit(1);
}

void nap(long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        ;
}

cl_command_queue new_queue(void)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    EXPECT(queue);
    return queue;
}

cl_event new_gate(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    EXPECT(gate);
    return gate;
}

void set_up(void)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    sim = sim_control(platform);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    first = new_queue();
    second = new_queue();

    const char *source = SIM_KERNELS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "add", NULL);
    cl_uint zero = 0, one = 1;
    counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
    CL(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    CL(clSetKernelArg(kernel, 1, sizeof one, &one));
}

void add(cl_command_queue queue, cl_event after, cl_event *event)
{
    size_t one = 1;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, !!after, after ? &after : NULL,
                              event));
}

cl_uint read_counter(cl_command_queue queue, cl_event after)
{
    cl_uint value = 0;
    CL(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof value, &value, !!after,
                           after ? &after : NULL, NULL));
    return value;
}

void send_counter(cl_command_queue queue, volatile cl_uint *landed)
{
    CL(clEnqueueReadBuffer(queue, counter, CL_FALSE, 0, sizeof *landed, (void *)landed, 0, NULL,
                           NULL));
}

cl_uint spin_on_counter(cl_command_queue queue)
{
    volatile cl_uint landed = 0;
    send_counter(queue, &landed);
    AWAIT(landed);
    return landed;
}

static long hold_ms;
static atomic_bool timer_arrived;

static void hold_first_flush(const struct sim_call *call, void *unused)
{
    (void)unused;
    if (strcmp(call->name, "clFlush") != 0 || !call->leaving || timer_arrived)
        return;
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &timer_stack_size);
    pthread_attr_destroy(&attributes);
    timer_is_held = true;
    timer_arrived = true;
    for (long ms = 0; ms < hold_ms && timer_is_held; ms++)
        nap(1);
    timer_is_held = false;
}

void hold_timer(long ms)
{
    hold_ms = ms;
    sim->set_hook(hold_first_flush, NULL);
    add(first, NULL, NULL);
    AWAIT(timer_arrived);
}

bool preloaded(void)
{
    return getenv("LD_PRELOAD") != NULL;
}

int library_threads(void)
{
    glob_t files;
    EXPECT(glob("/proc/self/task/*/comm", 0, NULL, &files) == 0);
    int count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char name[32];
        FILE *file = fopen(files.gl_pathv[i], "r");
        if (file) {
            count += fgets(name, sizeof name, file) && strstr(name, "clautoflush");
            fclose(file);
        }
    }
    globfree(&files);
    return count;
}
