/* Platforms, their one device each, and contexts. */
#include "core.h"

#define EXTENSIONS                                                                                 \
    "cl_khr_icd cl_khr_create_command_queue cl_khr_semaphore cl_khr_command_buffer "               \
    "cl_intel_unified_shared_memory"
#define PERMANENT(of_kind, index)                                                                  \
    {                                                                                              \
        .object = {.dispatch = &dispatch, .kind = of_kind, .platform = index, .references = 1 }    \
    }

struct _cl_platform_id platforms[2] = {PERMANENT(PLATFORM, 0), PERMANENT(PLATFORM, 1)};
struct _cl_device_id devices[2] = {PERMANENT(DEVICE, 0), PERMANENT(DEVICE, 1)};

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    CALL(NULL, NULL);
    if (list ? !room : !count)
        return CL_INVALID_VALUE;
    for (unsigned i = 0; list && i < room && i < settings.platforms; i++)
        list[i] = &platforms[i];
    if (count)
        *count = settings.platforms;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (platform && !valid(platform, PLATFORM))
        return CL_INVALID_PLATFORM;
    switch (what) {
    case CL_PLATFORM_NAME:
        return ANSWER_TEXT(platform == &platforms[1] ? "Simulated too" : settings.name);
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT(settings.version);
    case CL_PLATFORM_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT(EXTENSIONS);
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return ANSWER_TEXT("SIM");
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *list, cl_uint *count)
{
    CALL(NULL, NULL);
    if (platform && !valid(platform, PLATFORM))
        return CL_INVALID_PLATFORM;
    if (list ? !room : !count)
        return CL_INVALID_VALUE;
    if (!(type & (CL_DEVICE_TYPE_DEFAULT | settings.device_type)))
        return CL_DEVICE_NOT_FOUND;
    if (list)
        *list = &devices[platform == &platforms[1]];
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(device, DEVICE))
        return CL_INVALID_DEVICE;
    switch (what) {
    case CL_DEVICE_PLATFORM:
        return ANSWER(cl_platform_id, &platforms[device->object.platform]);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, settings.device_type);
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
        return ANSWER_TEXT("SIM");
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(settings.version);
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT(settings.driver_version);
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(EXTENSIONS);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, 1);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return ANSWER(cl_ulong, 0);
    case CL_DEVICE_QUEUE_PROPERTIES:
        return ANSWER(cl_command_queue_properties,
                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clRetainDevice(cl_device_id device)
{
    CALL(NULL, NULL);
    return valid(device, DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
    CALL(NULL, NULL);
    return valid(device, DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *list, context_callback callback, void *data,
                           cl_int *error)
{
    CALL(NULL, NULL);
    if (!count || !list || !valid(list[0], DEVICE))
        return result(NULL, count && list ? CL_INVALID_DEVICE : CL_INVALID_VALUE, error);
    return result(object_new(CONTEXT, sizeof(struct _cl_context), list[0]), CL_SUCCESS, error);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_callback callback, void *data, cl_int *error)
{
    CALL(NULL, NULL);
    cl_device_id device = &devices[properties && properties[0] == CL_CONTEXT_PLATFORM &&
                                   properties[1] == (cl_context_properties)&platforms[1]];
    return result(object_new(CONTEXT, sizeof(struct _cl_context), device), CL_SUCCESS, error);
}

cl_int clGetContextInfo(cl_context context, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(context, CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (what) {
    case CL_CONTEXT_DEVICES:
        return ANSWER(void *, context->object.parent);
    case CL_CONTEXT_NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    case CL_CONTEXT_REFERENCE_COUNT:
        return ANSWER(cl_uint, context->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

#define COUNTED(name, type, kind, invalid)                                                         \
    cl_int clRetain##name(type handle)                                                             \
    {                                                                                              \
        CALL(NULL, NULL);                                                                          \
        return retain(handle, kind, invalid);                                                      \
    }                                                                                              \
    cl_int clRelease##name(type handle)                                                            \
    {                                                                                              \
        CALL(NULL, NULL);                                                                          \
        return release(handle, kind, invalid);                                                     \
    }

COUNTED(Context, cl_context, CONTEXT, CL_INVALID_CONTEXT)
COUNTED(MemObject, cl_mem, MEM, CL_INVALID_MEM_OBJECT)
COUNTED(Program, cl_program, PROGRAM, CL_INVALID_PROGRAM)
COUNTED(Kernel, cl_kernel, KERNEL, CL_INVALID_KERNEL)
