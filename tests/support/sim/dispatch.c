/* How a loader finds the driver's functions. */
#include "core.h"

static void *lookup(cl_platform_id platform, const char *name)
{
    if (!name)
        return NULL;
    if (strcmp(name, "clControlSIM") == 0)
        return (void *)&control;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)clGetPlatformIDs;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)clGetPlatformInfo;
    return (platform == &platforms[1] ? extension_of_platform1 : extension_of_platform0)(name);
}

void *clGetExtensionFunctionAddress(const char *name)
{
    CALL(NULL, NULL);
    return lookup(NULL, name);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    CALL(NULL, NULL);
    return valid(platform, PLATFORM) ? lookup(platform, name) : NULL;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    return clGetPlatformIDs(room, list, count);
}

#define CORE(name, ...) .name = name,
#define EXTENSION(...)
/* clang-format off */
const cl_icd_dispatch dispatch = {
    CORE(clGetPlatformIDs) CORE(clGetPlatformInfo) CORE(clGetDeviceIDs) CORE(clGetDeviceInfo)
    CORE(clRetainDevice) CORE(clReleaseDevice) CORE(clCreateContext) CORE(clCreateContextFromType)
    CORE(clGetContextInfo) CORE(clRetainContext) CORE(clReleaseContext) CORE(clRetainMemObject)
    CORE(clReleaseMemObject) CORE(clRetainProgram) CORE(clReleaseProgram) CORE(clRetainKernel)
    CORE(clReleaseKernel) CORE(clCreateCommandQueue) CORE(clCreateCommandQueueWithProperties)
    CORE(clGetCommandQueueInfo) CORE(clRetainCommandQueue) CORE(clReleaseCommandQueue) CORE(clFlush)
    CORE(clFinish) CORE(clEnqueueMarkerWithWaitList) CORE(clEnqueueBarrierWithWaitList)
    CORE(clEnqueueMarker) CORE(clEnqueueBarrier) CORE(clEnqueueWaitForEvents) CORE(clWaitForEvents)
    CORE(clGetEventInfo) CORE(clGetEventProfilingInfo) CORE(clRetainEvent) CORE(clReleaseEvent)
    CORE(clCreateUserEvent) CORE(clSetUserEventStatus) CORE(clSetEventCallback) CORE(clCreateBuffer)
    CORE(clGetMemObjectInfo) CORE(clEnqueueReadBuffer) CORE(clEnqueueWriteBuffer)
    CORE(clEnqueueCopyBuffer) CORE(clEnqueueFillBuffer) CORE(clEnqueueMapBuffer) CORE(clSVMAlloc)
    CORE(clSVMFree) CORE(clCreateProgramWithSource) CORE(clCreateProgramWithBinary)
    CORE(clBuildProgram) CORE(clCompileProgram) CORE(clLinkProgram) CORE(clGetProgramInfo)
    CORE(clGetProgramBuildInfo) CORE(clCreateKernel) CORE(clCreateKernelsInProgram)
    CORE(clCloneKernel) CORE(clSetKernelArg) CORE(clGetKernelInfo) CORE(clEnqueueNDRangeKernel)
    CORE(clEnqueueTask) CORE(clEnqueueMapImage) CORE(clGetExtensionFunctionAddress)
    CORE(clGetExtensionFunctionAddressForPlatform) CORE(clSetCommandQueueProperty)
#include "commands.h"
};
/* clang-format on */
