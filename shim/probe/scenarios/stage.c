/* Sets OpenCL up for a scenario, enqueues its commands and checks its data. */
#include "stage.h"

#define MAX_SCENARIOS 128
#define MAX_PENDING_WRITES 256
#define AFTER(event) (event) != NULL, (event) ? &(event) : NULL

/* The simulated driver knows this kernel by its name and arguments. */
static const char *source = "kernel void fold(global uint *to, global const uint *from, uint k)\n"
                            "{\n"
                            "    *to = *to * 31 + *from + k;\n"
                            "}\n";

const char *const work_names[WORK_KINDS] = {"kernels", "transfers", "markers"};
struct scenario scenarios[MAX_SCENARIOS + 1];
struct stage_hooks stage_hooks;

cl_device_id device;
cl_context context;
cl_command_queue a, b, c;
cl_mem data;
cl_uint expected = 1;
volatile cl_uint fetched;

static enum work work;
static bool has_1_2;
static cl_program program;
static cl_mem zero;
static _Atomic(cl_event) last_fetch; /* kept only where markers stand in for reads */

void offer(const char *name, void (*scenario)(void))
{
    static int count;
    EXPECT(count < MAX_SCENARIOS);
    scenarios[count++] = (struct scenario){name, scenario};
}

const struct scenario *scenario_named(const char *name)
{
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        if (!strcmp(scenario->name, name))
            return scenario;
    return NULL;
}

enum work work_named(const char *name)
{
    enum work kind = KERNELS;
    while (kind < WORK_KINDS && strcmp(work_names[kind], name) != 0)
        kind++;
    return kind;
}

void needs(enum work least)
{
    if (work > least) {
        puts("skipped");
        exit(SKIPPED);
    }
}

void fail(const char *file, int line, const char *condition)
{
    printf("%s:%d: expected %s\n", file, line, condition);
    _exit(1);
}

void pause_in_loop(void)
{
    if (stage_hooks.pausing)
        stage_hooks.pausing();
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
    if (stage_hooks.created)
        stage_hooks.created(queue);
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
    needs(KERNELS);
    k++;
    expected = expected * 31 + k;
    cl_kernel kernel = clCreateKernel(program, "fold", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    CL(clSetKernelArg(kernel, 1, sizeof zero, &zero));
    CL(clSetKernelArg(kernel, 2, sizeof k, &k));
    return kernel;
}

cl_event step(cl_command_queue queue, cl_event after)
{
    if (work != KERNELS)
        return store(queue, after);
    cl_event event;
    size_t one = 1;
    CL(clEnqueueNDRangeKernel(queue, next_step(), 1, NULL, &one, &one, AFTER(after), &event));
    return event;
}

cl_event store(cl_command_queue queue, cl_event after)
{
    if (work == MARKERS)
        return marker(queue, after);
    static cl_uint values[MAX_PENDING_WRITES], count;
    cl_uint *value = &values[count++ % MAX_PENDING_WRITES];
    expected = *value = 1000 + count;
    cl_event event;
    CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, sizeof *value, value, AFTER(after), &event));
    return event;
}

cl_event fetch(cl_command_queue queue, cl_event after)
{
    cl_event event;
    if (work == MARKERS) {
        last_fetch = event = marker(queue, after);
        CL(clRetainEvent(event));
        return event;
    }
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof fetched, (void *)&fetched, AFTER(after),
                           &event));
    return event;
}

void fetch_now(cl_command_queue queue, cl_event after)
{
    if (work == MARKERS) {
        CL(clWaitForEvents(1, &(cl_event){fetch(queue, after)}));
        return;
    }
    CL(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof fetched, (void *)&fetched, AFTER(after),
                           NULL));
}

cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event event;
    if (has_1_2) {
        CL(clEnqueueMarkerWithWaitList(queue, AFTER(after), &event));
        return event;
    }
    if (after)
        CL(clEnqueueWaitForEvents(queue, 1, &after));
    CL(clEnqueueMarker(queue, &event));
    return event;
}

void flush(cl_command_queue queue)
{
    if (stage_hooks.flushing)
        stage_hooks.flushing(queue);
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

void stage_set_up(cl_device_id chosen, enum work kind)
{
    device = chosen;
    work = kind;
    cl_platform_id platform;
    char version[1024];
    CL(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    CL(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    has_1_2 = strcmp(version, "OpenCL 1.2") >= 0;

    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    context = clCreateContext(properties, 1, &device, NULL, NULL, NULL);
    EXPECT(context);
    if (work == KERNELS) {
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    }
    if (work != MARKERS) {
        data = new_word(expected);
        zero = new_word(0);
    }
    a = new_queue(0);
    b = new_queue(0);
    c = new_queue(0);

    /* Drivers compile at the first launch, which a control would mistake for a hang. */
    step(a, NULL);
    fetch_now(a, NULL);
    stage_check();
    fetched = 0;
}

void stage_check(void)
{
    if (work == MARKERS)
        EXPECT(status_of(last_fetch) == CL_COMPLETE);
    else
        EXPECT(fetched == expected);
}
