/* What surrounds a plan's steps: its objects, its threads, and the last look at its data. */
#include "run.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/sim/kernels.h"

static cl_device_id device;
static struct {
    cl_context context;
    cl_program program;
    cl_mem unwritten;
} contexts[CONTEXTS];

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

static void must(cl_int error, const char *what)
{
    if (error != CL_SUCCESS)
        fail("%s gave error %d", what, error);
}
#define MUST(call) must(call, #call)

static cl_mem new_buffer(cl_context context)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(uint32_t),
                                   &(uint32_t){INITIAL}, &error);
    must(error, "clCreateBuffer");
    return buffer;
}

cl_platform_id run_open(void)
{
    cl_platform_id platform;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    for (int i = 0; i < CONTEXTS; i++) {
        cl_context context = contexts[i].context =
            clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        contexts[i].program =
            clCreateProgramWithSource(context, 1, &(const char *){SIM_KERNELS}, NULL, NULL);
        MUST(clBuildProgram(contexts[i].program, 1, &device, "", NULL, NULL));
        contexts[i].unwritten = new_buffer(context);
    }
    return platform;
}

cl_context run_context(const struct step *step)
{
    return contexts[step->context].context;
}

cl_mem run_source(const struct run *run, const struct step *step)
{
    return step->source == NONE ? contexts[step->context].unwritten
                                : run->slots[step->source].buffer;
}

cl_command_queue run_new_queue(const struct step *step, unsigned features)
{
    cl_int error;
    cl_command_queue_properties order =
        step->out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    cl_command_queue_properties properties =
        (features & PROFILING ? CL_QUEUE_PROFILING_ENABLE : 0) |
        (features & SET_PROPERTY ? 0 : order);
    cl_command_queue queue = clCreateCommandQueue(run_context(step), device, properties, &error);
    must(error, "clCreateCommandQueue");
    if (order && features & SET_PROPERTY)
        MUST(clSetCommandQueueProperty(queue, order, CL_TRUE, NULL));
    return queue;
}

void run_await(struct run *run, const set *done, set steps)
{
    pthread_mutex_lock(&run->mutex);
    while (steps & ~*done)
        pthread_cond_wait(&run->changed, &run->mutex);
    pthread_mutex_unlock(&run->mutex);
}

void run_announce(struct run *run, set *done, int step)
{
    pthread_mutex_lock(&run->mutex);
    *done |= ONE(step);
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->mutex);
}

static void check_value(const struct run *run, int index, uint32_t value)
{
    const struct step *step = &run->plan.steps[index];
    if (value != step->value && !step->doubtful)
        fail("wrong data: the %s at %d gave %#x, not %#x", op_names[step->op], index, value,
             step->value);
}

void run_check_data(const struct run *run, set steps)
{
    FOR_EACH (i, steps)
        check_value(run, (int)i, *run->slots[i].data);
}

/* Each launch has a cl_kernel of its own: setting arguments is not thread-safe, and Clover mixes
 * up those of two launches. */
static cl_kernel new_kernel(const struct step *step, cl_mem target, cl_mem source)
{
    cl_kernel kernel = clCreateKernel(contexts[step->context].program, "fold", NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof target, &target));
    MUST(clSetKernelArg(kernel, 1, sizeof source, &source));
    MUST(clSetKernelArg(kernel, 2, sizeof step->operand, &step->operand));
    return kernel;
}

static void prepare(struct run *run, int index)
{
    const struct step *step = &run->plan.steps[index];
    struct slot *slot = &run->slots[index];
    slot->run = run;
    slot->host = step->op == WRITE ? step->value : ~step->value;
    slot->data = step->op == READ ? &slot->host : NULL;
    if (step->op == KERNEL || step->op == WRITE)
        slot->buffer = new_buffer(run_context(step));
    if (step->op == KERNEL)
        slot->kernel = new_kernel(step, slot->buffer, run_source(run, step));
    if (step->links) {
        slot->chain.queue = run_new_queue(step, 0);
        slot->chain.buffer = new_buffer(run_context(step));
        slot->chain.kernel = new_kernel(step, slot->chain.buffer, run_source(run, step));
    }
}

struct thread {
    pthread_t handle;
    struct run *run;
    int number;
    observer *observe;
};

static void *run_thread(void *argument)
{
    const struct thread *thread = argument;
    struct run *run = thread->run;
    for (int i = 0; i < run->plan.count; i++) {
        const struct step *step = &run->plan.steps[i];
        if (step->in_callback || step->thread != thread->number)
            continue;
        run_await(run, &run->returned, step->after);
        step_execute(run, i);
        if (thread->observe)
            thread->observe(run, i);
    }
    return NULL;
}

/* Returns whether every command is sure to have ended, which a failed one leaves open. */
static bool drain(struct run *run)
{
    const struct plan *plan = &run->plan;
    bool sure = true;
    for (int i = 0; i < plan->count; i++)
        sure &= !plan->steps[i].doubtful;

    run_await(run, &run->called_back, plan_steps(plan, CALLBACK));
    uint32_t *codes = run->results.of[LAST_WAIT_CODE];
    FOR_EACH (i, plan->queues) {
        codes[i] = (uint32_t)clFinish(run->slots[i].queue);
        if (codes[i] != CL_SUCCESS && sure)
            fail("the last clFinish on %d failed", (int)i);
    }
    FOR_EACH (i, plan_steps(plan, LAST_RELEASE)) {
        codes[i] = (uint32_t)clWaitForEvents(1, &run->slots[i].event);
        if (codes[i] != CL_SUCCESS && sure)
            fail("the last wait for %d failed", (int)i);
    }
    return sure || run->options.failures_settle;
}

/* Checks all that the context's commands wrote, and unmaps what they mapped. */
static void check_context(struct run *run, int context)
{
    cl_command_queue queue = run_new_queue(&(struct step){.context = context}, 0);
    for (int i = 0; i < run->plan.count; i++) {
        const struct step *step = &run->plan.steps[i];
        const struct slot *slot = &run->slots[i];
        if (step->context != context)
            continue;
        uint32_t *value = &run->results.of[DATA][i];
        if (slot->data)
            *value = *slot->data;
        if (step->op == MAP && slot->data)
            MUST(clEnqueueUnmapMemObject(queue, run_source(run, step), slot->data, 0, NULL, NULL));
        if (slot->buffer)
            MUST(clEnqueueReadBuffer(queue, slot->buffer, CL_TRUE, 0, sizeof *value, value, 0, NULL,
                                     NULL));
        if (slot->data || slot->buffer)
            check_value(run, i, *value);
    }
    MUST(clFinish(queue));
    MUST(clReleaseCommandQueue(queue));
}

static void release_objects(const struct run *run)
{
    for (int i = 0; i < run->plan.count; i++) {
        const struct slot *slot = &run->slots[i];
        if (run->plan.events & ONE(i) && slot->event)
            MUST(clReleaseEvent(slot->event));
        if (run->plan.queues & ONE(i))
            MUST(clReleaseCommandQueue(slot->queue));
        if (slot->kernel)
            MUST(clReleaseKernel(slot->kernel));
        if (slot->buffer)
            MUST(clReleaseMemObject(slot->buffer));
        if (slot->chain.queue)
            MUST(clReleaseCommandQueue(slot->chain.queue) | clReleaseKernel(slot->chain.kernel) |
                 clReleaseMemObject(slot->chain.buffer));
    }
}

const struct results *run_plan(const struct plan *plan, struct run_options options)
{
    struct run *run = malloc(sizeof *run);
    if (!run)
        fail("out of memory");
    *run = (struct run){*plan, options, .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < plan->count; i++)
        prepare(run, i);

    struct thread threads[MAX_THREADS] = {{.run = run, .observe = options.observe}};
    for (int i = 1; i < plan->threads; i++) {
        threads[i] = (struct thread){.run = run, .number = i};
        MUST(pthread_create(&threads[i].handle, NULL, run_thread, &threads[i]));
    }
    run_thread(&threads[0]);
    for (int i = 1; i < plan->threads; i++)
        pthread_join(threads[i].handle, NULL);

    bool ended = drain(run);
    for (int context = 0; ended && context < CONTEXTS; context++)
        check_context(run, context);
    release_objects(run);

    /* A read that nothing could wait for may still need its target. */
    static struct run *kept[256];
    static unsigned turn;
    free(kept[++turn % 256]);
    kept[turn % 256] = run;
    return &run->results;
}
