/* reentry LIBRARY: calls the functions that Oclgrind's ICD lists under their public names, which
 * the dynamic linker binds to a preload. Oclgrind refuses them; the answers must be its own. */
#include <CL/cl.h>
#include <dlfcn.h>

#include "check.h"

#define CL(name) ((__typeof__(name) *)dlsym(library, #name))
#define SHOW(name, ...) printf("%s: %d\n", #name, CL(name)(queue, __VA_ARGS__, 0, NULL, NULL))

int main(int count, char **arguments)
{
    void *library = dlopen(arguments[count - 1], RTLD_NOW);
    cl_platform_id platform;
    cl_device_id device;
    OK(CL(clGetPlatformIDs)(1, &platform, NULL));
    OK(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(clCreateCommandQueueWithProperties)(context, device, NULL, NULL);
    CHECK(queue);

    int from = 0, to = 0;
    SHOW(clEnqueueSVMMemcpy, CL_TRUE, &to, &from, sizeof to);
    SHOW(clEnqueueSVMMemFill, &to, &from, sizeof from, sizeof to);
    SHOW(clEnqueueSVMMap, CL_TRUE, CL_MAP_READ, &to, sizeof to);
    SHOW(clEnqueueSVMUnmap, &to);
    SHOW(clEnqueueSVMFree, 0, NULL, NULL, NULL);
    SHOW(clEnqueueSVMMigrateMem, 0, NULL, NULL, 0);

    const char *source = "kernel void nothing(void) {}";
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    OK(CL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL));
    cl_int error;
    CL(clCloneKernel)(CL(clCreateKernel)(program, "nothing", NULL), &error);
    printf("clCloneKernel: %d\n", error);
    printf("lookup: %d\n", !CL(clGetExtensionFunctionAddressForPlatform)(platform, "clNoSuchKHR"));
}
