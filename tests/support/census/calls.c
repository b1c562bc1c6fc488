/* A loader layer that appends "call NAME" to the file CENSUS for each call of the kinds that the
 * library might add. Beneath a preloaded library, it sees what reaches a real driver. */
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *below;
static cl_icd_dispatch table;
static int file;

#define COUNTED(name, params, args)                                                                \
    static cl_int CL_API_CALL counted_##name params                                                \
    {                                                                                              \
        static const char line[] = "call " #name "\n";                                             \
        if (write(file, line, sizeof line - 1) < 0)                                                \
            abort();                                                                               \
        return below->name args;                                                                   \
    }                                                                                              \
    __attribute__((constructor)) static void count_##name(void)                                    \
    {                                                                                              \
        table.name = counted_##name;                                                               \
    }

COUNTED(clFlush, (cl_command_queue queue), (queue))
COUNTED(clFinish, (cl_command_queue queue), (queue))
COUNTED(clRetainCommandQueue, (cl_command_queue queue), (queue))
COUNTED(clRetainEvent, (cl_event event), (event))
COUNTED(clWaitForEvents, (cl_uint count, const cl_event *list), (count, list))
COUNTED(clEnqueueMarker, (cl_command_queue queue, cl_event *event), (queue, event))
COUNTED(clEnqueueMarkerWithWaitList,
        (cl_command_queue queue, cl_uint count, const cl_event *list, cl_event *event),
        (queue, count, list, event))
COUNTED(clSetEventCallback,
        (cl_event event, cl_int status, void(CL_CALLBACK *call)(cl_event, cl_int, void *),
         void *data),
        (event, status, call, data))

cl_int clGetLayerInfo(cl_layer_info what, size_t size, void *value, size_t *size_out)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (what != CL_LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size_out)
        *size_out = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **table_out)
{
    const char *path = getenv("CENSUS");
    file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    cl_uint slots = sizeof table / sizeof(void *);
    below = target;
    *count_out = count < slots ? count : slots;
    *table_out = &table;
    return CL_SUCCESS;
}
