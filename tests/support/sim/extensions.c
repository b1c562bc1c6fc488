/* The functions offered by address. Each platform gets its own copy of this file. */
#include "core.h"

#ifndef PLATFORM_INDEX
#define PLATFORM_INDEX 0
#endif
#define JOIN(a, b) a##b
#define FOR_PLATFORM(name, index) JOIN(name, index)

/* `own_clFoo` is logged as clFoo. */
#define OWN_CALL(queue, object)                                                                    \
    NAMED_CALL(__func__ + strlen("own_"), queue, NULL);                                            \
    check_platform(object)

/* A semaphore or a command buffer. */
struct other {
    struct object object;
    cl_event meeting; /* between a signal and its wait, left by whichever is enqueued first */
    cl_uint queue_count, launch_count;
    cl_command_queue queues[4];
    struct request launches[8];
};

static void check_platform(const void *handle)
{
    if (handle && ((const struct object *)handle)->platform != PLATFORM_INDEX)
        die("this function belongs to the other platform");
}

#define CORE(...)
#define EXTENSION(name, params, ...)                                                               \
    static cl_int own_##name(cl_command_queue queue, LIST params, WAIT_PARAMS)                     \
    {                                                                                              \
        OWN_CALL(queue, queue);                                                                    \
        return enqueue(queue, WAITS, (struct request){.type = CL_COMMAND_TASK, __VA_ARGS__});      \
    }
#include "commands.h"

static cl_int own_clEnqueueNothingSIM(cl_command_queue queue, WAIT_PARAMS)
{
    OWN_CALL(queue, queue);
    return enqueue(queue, WAITS, (struct request){.type = CL_COMMAND_TASK});
}

static cl_command_queue own_clCreateCommandQueueWithPropertiesKHR(cl_context context,
                                                                  cl_device_id device,
                                                                  const cl_ulong *properties,
                                                                  cl_int *error)
{
    OWN_CALL(NULL, context);
    return queue_new(context, device, properties, error);
}

static void *own_clHostMemAllocINTEL(cl_context context, const cl_ulong *properties, size_t size,
                                     cl_uint alignment, cl_int *error)
{
    OWN_CALL(NULL, context);
    return result(allocate(size), CL_SUCCESS, error);
}

static void *own_clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                                       const cl_ulong *properties, size_t size, cl_uint alignment,
                                       cl_int *error)
{
    OWN_CALL(NULL, context);
    return result(allocate(size), CL_SUCCESS, error);
}

static cl_int own_clMemFreeINTEL(cl_context context, void *pointer)
{
    OWN_CALL(NULL, context);
    free(pointer);
    return CL_SUCCESS;
}

static cl_int own_clMemBlockingFreeINTEL(cl_context context, void *pointer)
{
    OWN_CALL(NULL, context);
    if (!valid(context, CONTEXT))
        return CL_INVALID_CONTEXT;
    for (run_ready_work(); context->unfinished; run_ready_work())
        await_change();
    free(pointer);
    return CL_SUCCESS;
}

static void *own_clCreateSemaphoreWithPropertiesKHR(cl_context context, const cl_ulong *properties,
                                                    cl_int *error)
{
    OWN_CALL(NULL, context);
    if (!valid(context, CONTEXT))
        return result(NULL, CL_INVALID_CONTEXT, error);
    return result(object_new(OTHER, sizeof(struct other), context), CL_SUCCESS, error);
}

static cl_int own_clReleaseSemaphoreKHR(struct other *semaphore)
{
    OWN_CALL(NULL, semaphore);
    return release(semaphore, OTHER, CL_INVALID_SEMAPHORE_KHR);
}

/* Returns, held, the hidden event that the signal sets and the wait waits for. */
static cl_event meet(cl_uint count, struct other *const *semaphores)
{
    if (!count || !semaphores || !valid(semaphores[0], OTHER))
        return NULL;
    struct other *semaphore = semaphores[0];
    cl_event meeting = semaphore->meeting;
    semaphore->meeting = NULL;
    if (!meeting) {
        meeting = user_event_new((cl_context)semaphore->object.parent);
        semaphore->meeting = hold(hold(meeting));
        release(meeting, EVENT, 0);
    }
    return meeting;
}

static cl_int own_clEnqueueSignalSemaphoresKHR(cl_command_queue queue, cl_uint count,
                                               struct other *const *semaphores,
                                               const cl_ulong *payloads, WAIT_PARAMS)
{
    OWN_CALL(queue, queue);
    struct request request = {.type = CL_COMMAND_SEMAPHORE_SIGNAL_KHR};
    if (!check_enqueue(queue, WAITS))
        request.work.opens = meet(count, semaphores);
    return enqueue(queue, WAITS, request);
}

static cl_int own_clEnqueueWaitSemaphoresKHR(cl_command_queue queue, cl_uint count,
                                             struct other *const *semaphores,
                                             const cl_ulong *payloads, WAIT_PARAMS)
{
    OWN_CALL(queue, queue);
    struct request request = {.type = CL_COMMAND_SEMAPHORE_WAIT_KHR};
    if (!check_enqueue(queue, WAITS))
        request.after = meet(count, semaphores);
    cl_int error = enqueue(queue, WAITS, request);
    drop(request.after);
    return error;
}

static struct other *command_buffer_new(cl_uint count, const cl_command_queue *queues,
                                        cl_int *error)
{
    struct other *buffer;
    if (!count || count > COUNT(buffer->queues) || !queues || !valid(queues[0], QUEUE))
        return result(NULL, CL_INVALID_VALUE, error);
    check_platform(queues[0]);
    buffer = object_new(OTHER, sizeof *buffer, queues[0]->object.parent);
    buffer->queue_count = count;
    memcpy(buffer->queues, queues, count * sizeof *queues);
    return result(buffer, CL_SUCCESS, error);
}

static void *own_clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
                                          const cl_ulong *properties, cl_int *error)
{
    OWN_CALL(NULL, NULL);
    return command_buffer_new(count, queues, error);
}

static void *own_clRemapCommandBufferKHR(struct other *original, cl_bool automatic, cl_uint count,
                                         const cl_command_queue *queues, cl_uint handle_count,
                                         const void *handles, void *handles_out, cl_int *error)
{
    OWN_CALL(NULL, original);
    if (!valid(original, OTHER))
        return result(NULL, CL_INVALID_COMMAND_BUFFER_KHR, error);
    struct other *buffer = command_buffer_new(count, queues, error);
    if (buffer) {
        buffer->launch_count = original->launch_count;
        memcpy(buffer->launches, original->launches, sizeof buffer->launches);
    }
    return buffer;
}

static cl_int own_clCommandNDRangeKernelKHR(struct other *buffer, cl_command_queue queue,
                                            const cl_ulong *properties, cl_kernel kernel,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, const size_t *local,
                                            cl_uint point_count, const cl_uint *points,
                                            cl_uint *point, void *handle)
{
    OWN_CALL(NULL, buffer);
    if (!valid(buffer, OTHER) || buffer->launch_count == COUNT(buffer->launches))
        return CL_INVALID_COMMAND_BUFFER_KHR;
    struct request launch = request_launch(kernel, offset, global);
    if (!launch.refusal)
        buffer->launches[buffer->launch_count++] = launch;
    return launch.refusal;
}

static cl_int own_clFinalizeCommandBufferKHR(struct other *buffer)
{
    OWN_CALL(NULL, buffer);
    return valid(buffer, OTHER) ? CL_SUCCESS : CL_INVALID_COMMAND_BUFFER_KHR;
}

static cl_int own_clReleaseCommandBufferKHR(struct other *buffer)
{
    OWN_CALL(NULL, buffer);
    return release(buffer, OTHER, CL_INVALID_COMMAND_BUFFER_KHR);
}

/* Every queue gets a share, and the first the launches and the event. */
static cl_int own_clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues,
                                            struct other *buffer, WAIT_PARAMS)
{
    OWN_CALL(count && queues ? queues[0] : NULL, buffer);
    if (!valid(buffer, OTHER))
        return CL_INVALID_COMMAND_BUFFER_KHR;
    if (count != (queues ? buffer->queue_count : 0))
        return CL_INVALID_VALUE;
    if (!queues)
        queues = buffer->queues;
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; !error && i < buffer->queue_count; i++)
        error = check_enqueue(queues[i], WAITS);
    if (error)
        return error;

    struct request share = {.type = CL_COMMAND_COMMAND_BUFFER_KHR};
    cl_event parts[COUNT(buffer->queues) + COUNT(buffer->launches)];
    cl_uint made = 0;
    for (; made < buffer->queue_count; made++)
        enqueue(queues[made], (struct waits){wait_count, wait_list, &parts[made]}, share);
    for (cl_uint i = 0; i < buffer->launch_count; i++, made++)
        enqueue(queues[0], (struct waits){made, parts, &parts[made]}, buffer->launches[i]);
    enqueue(queues[0], (struct waits){made, parts, event}, share);
    while (made)
        release(parts[--made], EVENT, 0);
    return CL_SUCCESS;
}

static const struct extension {
    const char *name;
    void *function;
} extensions[] = {
#define CORE(...)
#define EXTENSION(name, ...) {#name, (void *)own_##name},
    /* clang-format off */
    EXTENSION(clEnqueueNothingSIM)
    EXTENSION(clCreateCommandQueueWithPropertiesKHR)
    EXTENSION(clHostMemAllocINTEL)
    EXTENSION(clSharedMemAllocINTEL)
    {"clDeviceMemAllocINTEL", (void *)own_clSharedMemAllocINTEL},
    EXTENSION(clMemFreeINTEL)
    EXTENSION(clMemBlockingFreeINTEL)
    EXTENSION(clCreateSemaphoreWithPropertiesKHR)
    EXTENSION(clReleaseSemaphoreKHR)
    EXTENSION(clEnqueueSignalSemaphoresKHR)
    EXTENSION(clEnqueueWaitSemaphoresKHR)
    EXTENSION(clCreateCommandBufferKHR)
    EXTENSION(clRemapCommandBufferKHR)
    EXTENSION(clCommandNDRangeKernelKHR)
    EXTENSION(clFinalizeCommandBufferKHR)
    EXTENSION(clReleaseCommandBufferKHR)
    EXTENSION(clEnqueueCommandBufferKHR)
#include "commands.h"
    /* clang-format on */
};

void *FOR_PLATFORM(extension_of_platform, PLATFORM_INDEX)(const char *name)
{
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (strcmp(extensions[i].name, name) == 0)
            return extensions[i].function;
    return NULL;
}
