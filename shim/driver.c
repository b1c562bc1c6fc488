/* Recognises drivers. The table below is the only place that knows one by name. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "records.h"

static const struct known_driver {
    const char *platform;
    long fixed_in; /* the major driver version from which the row no longer holds, or 0 */
    unsigned traits;
} known_drivers[] = {
    {"Oclgrind", 0, RUNS_IN_FLUSH | CALLS_EXPORTS},
    {"rusticl", 24, UNSAFE_WAITS},
    {"rusticl", 0, RACES_EXIT},
    {"Clover", 0, FLUSH_ONLY_SHOWS},
    {"NVIDIA CUDA", 0, FLUSH_SLOWS},
};

static struct driver drivers[32];
static atomic_uint driver_count;

static long major_version(cl_platform_id platform)
{
    cl_device_id device;
    char version[256] = "";
    if (real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
        real.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    return strtol(version, NULL, 10);
}

/* Through the loader, such a function would come back to our export, for ever. */
static void call_directly(struct driver *driver)
{
    const void *module = (const void *)(*(cl_icd_dispatch **)driver->platform)->clGetPlatformInfo;
    for (enum api_call call = 0; call < API_CALLS; call++) {
        void *own = module_symbol(module, api_rows[call].name);
        if (own && api_rows[call].way == EXPORTED)
            driver->api.slot[call] = (api_function)own;
    }
}

static bool describe(struct driver *driver)
{
    char name[256] = "", version[256] = "";
    cl_platform_id platform = driver->platform;
    if (real.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL) ==
        CL_INVALID_PLATFORM)
        return false;
    real.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    memcpy(driver->name, name, sizeof driver->name - 1);
    driver->has_1_2 = strncmp(version, "OpenCL 1.2", strlen("OpenCL 1.2")) >= 0 &&
                      real_provides(&real, API_clEnqueueMarkerWithWaitList);

    for (const struct known_driver *known = known_drivers;
         known < known_drivers + COUNT(known_drivers); known++)
        if (!strcasecmp(name, known->platform) &&
            (!known->fixed_in || major_version(platform) < known->fixed_in))
            driver->traits |= known->traits;

    for (enum api_call call = 0; call < API_CALLS; call++)
        driver->api.slot[call] = real.slot[call];
    /* Used with no loader in between, the driver has no dispatch table. */
    if (driver->traits & CALLS_EXPORTS && *(void **)platform)
        call_directly(driver);
    return true;
}

static struct driver *find(cl_platform_id platform)
{
    for (unsigned i = 0, count = driver_count; i < count; i++)
        if (drivers[i].platform == platform)
            return &drivers[i];
    return NULL;
}

bool driver_seen_with(enum trait trait)
{
    for (unsigned i = 0, count = driver_count; i < count; i++)
        if (drivers[i].traits & trait)
            return true;
    return false;
}

struct driver *driver_of_platform(cl_platform_id platform)
{
    KEEP_ERRNO;
    struct driver *driver = find(platform);
    if (driver || !platform || !real_bind(NULL))
        return driver;
    struct driver described = {.platform = platform};
    if (!describe(&described))
        return NULL;

    lock();
    driver = find(platform);
    if (!driver && driver_count < COUNT(drivers)) {
        driver = &drivers[driver_count];
        *driver = described;
        driver_count++;
    }
    unlock();
    return driver;
}

struct driver *driver_of_device(cl_device_id device)
{
    cl_platform_id platform = NULL;
    if (device)
        real.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    return driver_of_platform(platform);
}

struct driver *driver_of_context(cl_context context)
{
    cl_device_id devices[256] = {NULL};
    if (context)
        real.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    return driver_of_device(devices[0]);
}

struct driver *driver_of_queue(cl_command_queue queue)
{
    cl_device_id device = NULL;
    if (queue)
        real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    return driver_of_device(device);
}

cl_event driver_marker(const struct driver *driver, cl_command_queue queue)
{
    KEEP_ERRNO;
    cl_event marker;
    cl_int error = driver->has_1_2 ? real.clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker)
                                   : real.clEnqueueMarker(queue, &marker);
    return error == CL_SUCCESS ? marker : NULL;
}

cl_int driver_status(cl_event event)
{
    cl_int status = CL_QUEUED;
    real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}
