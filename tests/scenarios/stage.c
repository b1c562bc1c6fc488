/* Sets OpenCL up, runs one scenario and checks its data. */
#include "stage.h"

#include "sim/kernels.h"

#define MAX_SCENARIOS 64
#define NAMED_QUEUES 26
#define AFTER(event) (event) != NULL, (event) ? &(event) : NULL

char **arguments;
cl_device_id device;
cl_context context;
const struct sim_control *sim;
cl_command_queue a, b, c;
cl_mem data;
cl_uint expected = 1;
volatile cl_uint fetched;

static struct {
    const char *name;
    void (*run)(void);
} scenarios[MAX_SCENARIOS];
static int scenario_count;

static cl_program program;
static cl_mem zero;
static _Atomic(cl_command_queue) queues[NAMED_QUEUES];
static atomic_int queue_count, inserted[NAMED_QUEUES];

void offer(const char *name, void (*scenario)(void))
{
    EXPECT(scenario_count < MAX_SCENARIOS);
    scenarios[scenario_count].name = name;
    scenarios[scenario_count++].run = scenario;
}

void fail(const char *file, int line, const char *condition)
{
    printf("%s:%d: expected %s\n", file, line, condition);
    _exit(1);
}

void pause_in_loop(void)
{
    if (sim)
        sim->poll();
    usleep(200);
}

pthread_t spawn(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);
    EXPECT(queue);
    int index = queue_count++;
    if (index < NAMED_QUEUES)
        queues[index] = queue;
    return queue;
}

cl_event new_gate(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    EXPECT(gate);
    return gate;
}

/* Each launch has a cl_kernel of its own, since Clover mixes up the arguments of two. */
cl_kernel next_step(void)
{
    static cl_uint k;
    k++;
    expected = sim_fold(expected, 0, k);
    cl_kernel kernel = clCreateKernel(program, "fold", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    CL(clSetKernelArg(kernel, 1, sizeof zero, &zero));
    CL(clSetKernelArg(kernel, 2, sizeof k, &k));
    return kernel;
}

cl_event step(cl_command_queue queue, cl_event after)
{
    cl_event event;
    size_t one = 1;
    CL(clEnqueueNDRangeKernel(queue, next_step(), 1, NULL, &one, &one, AFTER(after), &event));
    return event;
}

cl_event store(cl_command_queue queue, cl_event after)
{
    static cl_uint values[16], count;
    cl_uint *value = &values[count++ % 16];
    expected = *value = 1000 + count;
    cl_event event;
    CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, sizeof *value, value, AFTER(after), &event));
    return event;
}

cl_event fetch(cl_command_queue queue, cl_event after)
{
    cl_event event;
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof fetched, (void *)&fetched, AFTER(after),
                           &event));
    return event;
}

void fetch_now(cl_command_queue queue, cl_event after)
{
    CL(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof fetched, (void *)&fetched, AFTER(after),
                           NULL));
}

cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event event;
    CL(clEnqueueMarkerWithWaitList(queue, AFTER(after), &event));
    return event;
}

/* The latest queue with a handle is the one that has it now. */
static void count_flush(cl_command_queue queue, int change)
{
    int index = NAMED_QUEUES - 1;
    while (index >= 0 && queues[index] != queue)
        index--;
    if (index >= 0)
        inserted[index] += change;
}

static void watch_flushes(const struct sim_call *call, void *unused)
{
    (void)unused;
    if (!call->leaving && call->queue && strcmp(call->name, "clFlush") == 0)
        count_flush(call->queue, 1);
}

void flush(cl_command_queue queue)
{
    count_flush(queue, -1);
    CL(clFlush(queue));
}

cl_int status_of(cl_event event)
{
    cl_int status;
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

void poll_status(cl_event event)
{
    while (status_of(event) > CL_COMPLETE)
        usleep(200);
}

void CL_CALLBACK count_call(cl_event event, cl_int status, void *calls)
{
    EXPECT(event && status == CL_COMPLETE);
    ++*(atomic_int *)calls;
}

static cl_mem new_word(cl_uint value)
{
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
}

static void set_up(void)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &(const char *){SIM_KERNELS}, NULL, NULL);
    CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    data = new_word(expected);
    zero = new_word(0);
    a = new_queue(0);
    b = new_queue(0);
    c = new_queue(0);

    /* Drivers compile at the first launch, which a control would mistake for a hang. */
    step(a, NULL);
    fetch_now(a, NULL);
    fetched = 0;
    if ((sim = sim_control(platform)))
        sim->set_hook(watch_flushes, NULL);
}

int main(int argc, char **argv)
{
    int chosen = 0;
    while (chosen < scenario_count && (argc < 2 || strcmp(argv[1], scenarios[chosen].name) != 0))
        chosen++;
    if (chosen == scenario_count) {
        for (int i = 0; i < scenario_count; i++)
            puts(scenarios[i].name);
        return 2;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    arguments = argv + 2;
    set_up();
    puts("ready");
    scenarios[chosen].run();
    EXPECT(fetched == expected);
    printf("right");
    for (int i = 0; sim && i < NAMED_QUEUES; i++)
        for (int times = inserted[i]; times > 0; times--)
            printf(" %c", 'a' + i);
    puts("");
    return 0;
}
