/* A driver that does nothing, so that whatever sits in front of it is all there is to measure.
 * It counts each queue's launches and flushes. */
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

#include "null.h"

/* Its functions ignore nearly all that they are given. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define QUERY cl_uint what, size_t room, void *value, size_t *size_out
#define WAITS cl_uint count, const cl_event *list, cl_event *event

struct object {
    const cl_icd_dispatch *dispatch;
};

struct _cl_command_queue {
    _Alignas(64) struct object object;
    struct null_counts counts;
};

static const cl_icd_dispatch dispatch;
static struct object only = {&dispatch}; /* the platform, device, context, program and so on */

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
    const void *handle = &only;
    const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 null";
    if (what == NULL_COUNTS)
        return answer(&((cl_command_queue)object)->counts, sizeof(struct null_counts), room, value,
                      size_out);
    if (what == CL_DEVICE_PLATFORM || what == CL_CONTEXT_DEVICES || what == CL_QUEUE_DEVICE)
        return answer(&handle, sizeof handle, room, value, size_out);
    return answer(text, strlen(text) + 1, room, value, size_out);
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

static void *the_object(void)
{
    return &only;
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
    if (event) {
        struct object *created = malloc(sizeof *created);
        *created = only;
        *event = (cl_event)created;
    }
    return CL_SUCCESS;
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

static cl_int release_event(cl_event event)
{
    free(event);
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
    .clGetPlatformInfo = (void *)get_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = (void *)get_info,
    .clGetExtensionFunctionAddressForPlatform = extension,
    .clCreateContext = (void *)the_object,
    .clGetContextInfo = (void *)get_info,
    .clCreateCommandQueue = create_queue,
    .clGetCommandQueueInfo = (void *)get_info,
    .clCreateBuffer = (void *)the_object,
    .clCreateProgramWithSource = (void *)the_object,
    .clBuildProgram = (void *)nothing,
    .clCreateKernel = (void *)the_object,
    .clGetKernelInfo = (void *)get_info,
    .clSetKernelArg = (void *)nothing,
    .clEnqueueNDRangeKernel = launch,
    .clEnqueueMarkerWithWaitList = marker,
    .clEnqueueReadBuffer = (void *)nothing,
    .clFlush = flush,
    .clFinish = (void *)nothing,
    .clWaitForEvents = (void *)nothing,
    .clReleaseEvent = release_event,
};
