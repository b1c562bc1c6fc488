/* A plug-in that keeps OpenCL's functions in global variables of the same names, as some
 * home-made loaders do. It cannot include cl.h, which declares them as functions. */
#include <dlfcn.h>
#include <stdint.h>

#include "check.h"

#define DEVICE_TYPE_ALL 0xFFFFFFFF
#define LOAD(name) CHECK((*(void **)&name = dlsym(loader, #name)))

int (*clGetPlatformIDs)(unsigned, void **, unsigned *);
int (*clGetDeviceIDs)(void *, uint64_t, unsigned, void **, unsigned *);
void *(*clCreateContext)(void *, unsigned, void **, void *, void *, int *);
void *(*clCreateCommandQueue)(void *, void *, uint64_t, int *);
int (*clEnqueueMarkerWithWaitList)(void *, unsigned, void **, void **);
int (*clFinish)(void *);

void run(void);

void run(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    LOAD(clGetPlatformIDs);
    LOAD(clGetDeviceIDs);
    LOAD(clCreateContext);
    LOAD(clCreateCommandQueue);
    LOAD(clEnqueueMarkerWithWaitList);
    LOAD(clFinish);

    void *platform, *device, *produced;
    CHECK(clGetPlatformIDs(1, &platform, NULL) == 0);
    CHECK(clGetDeviceIDs(platform, DEVICE_TYPE_ALL, 1, &device, NULL) == 0);
    void *context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    void *producer = clCreateCommandQueue(context, device, 0, NULL);
    void *consumer = clCreateCommandQueue(context, device, 0, NULL);
    CHECK(clEnqueueMarkerWithWaitList(producer, 0, NULL, &produced) == 0);
    CHECK(clEnqueueMarkerWithWaitList(consumer, 1, &produced, NULL) == 0);
    puts("waiting");
    CHECK(clFinish(consumer) == 0);
    puts("right");
}
