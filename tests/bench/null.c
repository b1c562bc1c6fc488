/* A driver that does nothing, so that whatever sits in front of it is all there is to measure.
 * It counts each queue's launches and flushes.
 *
 * A command is complete at once, unless it stands behind an unset user event. Only the latest of
 * those is remembered, so a workload must set them in order, and on one thread. A callback runs in
 * the call that makes it due. NULL_EVENT_BYTES says how much to allocate for each event. */
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "null.h"

/* Its functions ignore nearly all that they are given. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define QUERY cl_uint what, size_t room, void *value, size_t *size_out
#define ANSWER(type, result) answer(&(type){result}, sizeof(type), room, value, size_out)
#define WAITS cl_uint count, const cl_event *list, cl_event *event

struct object {
    const cl_icd_dispatch *dispatch;
};

struct _cl_command_queue {
    _Alignas(64) struct object object;
    struct null_counts counts;
    struct gate *gate;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    struct gate *gate;
    cl_uint references;
};

typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);

struct callback {
    event_callback function;
    cl_event event;
    void *data;
    struct callback *next;
};

/* A user event. It is never freed, since commands point to it. */
struct gate {
    struct _cl_event event;
    bool open;
    struct callback *callbacks;
};

static const cl_icd_dispatch dispatch;
static struct object only = {&dispatch}; /* the platform, device, context, program and so on */
static size_t event_bytes = sizeof(struct _cl_event);

__attribute__((constructor)) static void read_event_bytes(void)
{
    const char *text = getenv("NULL_EVENT_BYTES");
    if (text && strtoul(text, NULL, 10) > event_bytes)
        event_bytes = strtoul(text, NULL, 10);
}

static bool is_closed(const struct gate *gate)
{
    return gate && !gate->open;
}

static cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_out)
{
    if (value)
        memcpy(value, data, size < room ? size : room);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

static cl_int get_info(void *object, QUERY)
{
    const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 null";
    switch (what) {
    case NULL_COUNTS:
        return answer(&((cl_command_queue)object)->counts, sizeof(struct null_counts), room, value,
                      size_out);
    case CL_DEVICE_PLATFORM:
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_DEVICE:
    case CL_QUEUE_CONTEXT:
    case CL_EVENT_CONTEXT:
    case CL_KERNEL_PROGRAM:
        return ANSWER(void *, &only);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_CPU);
    case CL_PROFILING_COMMAND_END:
        return ANSWER(cl_ulong, 1);
    case CL_CONTEXT_NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(cl_command_queue_properties, 0);
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(cl_command_queue, ((cl_event)object)->queue);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(cl_command_type,
                      ((cl_event)object)->queue ? CL_COMMAND_NDRANGE_KERNEL : CL_COMMAND_USER);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(cl_int, is_closed(((cl_event)object)->gate) ? CL_SUBMITTED : CL_COMPLETE);
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(cl_uint, ((cl_event)object)->references);
    default:
        return answer(text, strlen(text) + 1, room, value, size_out);
    }
}

static void *succeed(void *object, cl_int *error)
{
    if (error)
        *error = CL_SUCCESS;
    return object;
}

static cl_int nothing(void)
{
    return CL_SUCCESS;
}

#define CREATE(name, ...)                                                                          \
    static void *name(__VA_ARGS__, cl_int *error)                                                  \
    {                                                                                              \
        return succeed(&only, error);                                                              \
    }

CREATE(create_context, void *properties, cl_uint count, void *devices, void *callback, void *data)
CREATE(create_buffer, cl_context context, cl_mem_flags flags, size_t size, void *host)
CREATE(create_program, cl_context context, cl_uint count, const char **texts, const size_t *sizes)

static void *create_kernel(cl_program program, const char *name, cl_int *error)
{
    static struct object kernels[1 << 17];
    static size_t count;
    kernels[count] = only;
    return succeed(&kernels[count++], error);
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *out, cl_uint *count_out)
{
    if (out)
        *out = (cl_platform_id)&only;
    if (count_out)
        *count_out = 1;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *out, cl_uint *count_out)
{
    return clIcdGetPlatformIDsKHR(room, (cl_platform_id *)out, count_out);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error)
{
    cl_command_queue queue = aligned_alloc(_Alignof(struct _cl_command_queue), sizeof *queue);
    *queue = (struct _cl_command_queue){.object = only};
    return succeed(queue, error);
}

static cl_int marker(cl_command_queue queue, WAITS)
{
    for (cl_uint i = 0; i < count; i++)
        if (is_closed(list[i]->gate))
            queue->gate = list[i]->gate;
    if (event) {
        *event = malloc(event_bytes);
        **event = (struct _cl_event){only, queue, queue->gate, 1};
    }
    return CL_SUCCESS;
}

static cl_int old_marker(cl_command_queue queue, cl_event *event)
{
    return marker(queue, 0, NULL, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, WAITS)
{
    return marker(queue, count, list, event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
                     const size_t *global, const size_t *local, WAITS)
{
    queue->counts.launches++;
    return marker(queue, count, list, event);
}

static cl_int flush(cl_command_queue queue)
{
    __atomic_fetch_add(&queue->counts.flushes, 1, __ATOMIC_RELAXED);
    return CL_SUCCESS;
}

static cl_int retain_event(cl_event event)
{
    __atomic_fetch_add(&event->references, 1, __ATOMIC_RELAXED);
    return CL_SUCCESS;
}

/* The last owner has nobody to race with, which spares most releases the atomic operation. */
static cl_int release_event(cl_event event)
{
    bool last = __atomic_load_n(&event->references, __ATOMIC_ACQUIRE) == 1 ||
                __atomic_fetch_sub(&event->references, 1, __ATOMIC_ACQ_REL) == 1;
    if (last && event->queue)
        free(event);
    return CL_SUCCESS;
}

static cl_event create_user_event(cl_context context, cl_int *error)
{
    struct gate *gate = malloc(sizeof *gate);
    *gate = (struct gate){.event = {only, NULL, gate, 1}};
    return succeed(gate, error);
}

static cl_int set_callback(cl_event event, cl_int status, event_callback function, void *data)
{
    if (!is_closed(event->gate)) {
        function(event, status, data);
        return CL_SUCCESS;
    }
    struct callback *callback = malloc(sizeof *callback);
    *callback = (struct callback){function, event, data, event->gate->callbacks};
    event->gate->callbacks = callback;
    return retain_event(event);
}

static cl_int set_user_event(cl_event event, cl_int status)
{
    struct gate *gate = event->gate;
    gate->open = true;
    for (struct callback *callback; (callback = gate->callbacks); free(callback)) {
        gate->callbacks = callback->next;
        callback->function(callback->event, status, callback->data);
        release_event(callback->event);
    }
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)clIcdGetPlatformIDsKHR
           : !strcmp(name, "clGetPlatformInfo")    ? (void *)get_info
                                                   : NULL;
}

static void *extension(cl_platform_id platform, const char *name)
{
    return clGetExtensionFunctionAddress(name);
}

static const cl_icd_dispatch dispatch = {
    .clGetPlatformIDs = clIcdGetPlatformIDsKHR,
    .clGetPlatformInfo = (void *)get_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = (void *)get_info,
    .clGetExtensionFunctionAddressForPlatform = extension,
    .clCreateContext = (void *)create_context,
    .clRetainContext = (void *)nothing,
    .clReleaseContext = (void *)nothing,
    .clGetContextInfo = (void *)get_info,
    .clCreateCommandQueue = create_queue,
    .clGetCommandQueueInfo = (void *)get_info,
    .clRetainCommandQueue = (void *)nothing,
    .clReleaseCommandQueue = (void *)nothing,
    .clCreateBuffer = (void *)create_buffer,
    .clCreateProgramWithSource = (void *)create_program,
    .clBuildProgram = (void *)nothing,
    .clCreateKernel = (void *)create_kernel,
    .clRetainKernel = (void *)nothing,
    .clReleaseKernel = (void *)nothing,
    .clGetKernelInfo = (void *)get_info,
    .clSetKernelArg = (void *)nothing,
    .clEnqueueNDRangeKernel = launch,
    .clEnqueueMarkerWithWaitList = marker,
    .clEnqueueMarker = old_marker,
    .clEnqueueReadBuffer = read_buffer,
    .clFlush = flush,
    .clFinish = (void *)nothing,
    .clWaitForEvents = (void *)nothing,
    .clGetEventInfo = (void *)get_info,
    .clGetEventProfilingInfo = (void *)get_info,
    .clRetainEvent = retain_event,
    .clReleaseEvent = release_event,
    .clCreateUserEvent = create_user_event,
    .clSetUserEventStatus = set_user_event,
    .clSetEventCallback = set_callback,
};
