/* A plug-in that uses OpenCL on a thread which it joins. PLUGIN_AT says when: "load", "run" or
 * "unload". At the first and the last, the dynamic linker holds its lock. With PLUGIN_HANGS, the
 * work waits for a user event that nobody sets. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

static cl_device_id device;
static cl_context context;

static void *work(void *unused)
{
    OK(clGetPlatformIDs(1, &(cl_platform_id){NULL}, NULL));
    cl_command_queue producer = clCreateCommandQueue(context, device, 0, NULL);
    cl_command_queue consumer = clCreateCommandQueue(context, device, 0, NULL);
    cl_event produced, consumed;
    if (getenv("PLUGIN_HANGS"))
        produced = clCreateUserEvent(context, NULL);
    else
        OK(clEnqueueMarkerWithWaitList(producer, 0, NULL, &produced));
    OK(clEnqueueMarkerWithWaitList(consumer, 1, &produced, &consumed));
    puts("waiting");
    OK(clWaitForEvents(1, &consumed));
    puts("right");
    return unused;
}

static void work_at(const char *moment)
{
    const char *chosen = getenv("PLUGIN_AT");
    if (chosen && strcmp(chosen, moment) == 0) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

/* Loaders and drivers open libraries in these calls, which no other thread could do now. */
__attribute__((constructor)) static void load(void)
{
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK((context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)));

    /* Once any module has been unloaded, another might have this one's address. */
    void *passing = dlopen("libresolv.so.2", RTLD_NOW);
    CHECK(passing && dlclose(passing) == 0);
    work_at("load");
}

void run(void);

void run(void)
{
    work_at("run");
}

__attribute__((destructor)) static void unload(void)
{
    work_at("unload");
}
