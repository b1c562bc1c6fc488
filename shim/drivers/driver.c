/* Finds the driver behind a handle, and chooses its operations. */
#include "drivers/driver.h"

#include <strings.h>

#include "base/lock.h"
#include "drivers/rules.h"

static const struct known_driver {
    const char *platform;
    void (*adapt)(struct driver *driver);
} known_drivers[] = {
#define ROW(name, function) {name, function},
    KNOWN_DRIVERS(ROW)};

static struct driver drivers[32];
static atomic_uint driver_count;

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
    for (enum api_call call = 0; call < API_CALLS; call++)
        driver->api.slot[call] = real.slot[call];

    driver->operations = cautious_operations;
    for (size_t i = 0; i < COUNT(known_drivers); i++)
        if (!strcasecmp(name, known_drivers[i].platform))
            known_drivers[i].adapt(driver);
    if (!options.inserts)
        plain_drop_workarounds(driver);
    return true;
}

struct driver *driver_next(const struct driver *driver)
{
    size_t index = driver ? (size_t)(driver - drivers) + 1 : 0;
    return index < driver_count ? &drivers[index] : NULL;
}

static struct driver *find(cl_platform_id platform)
{
    struct driver *driver = NULL;
    while ((driver = driver_next(driver)) && driver->platform != platform)
        ;
    return driver;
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

struct driver *driver_of_kernel(cl_kernel kernel)
{
    cl_context context = NULL;
    if (kernel)
        real.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    return driver_of_context(context);
}

struct driver *driver_of_event(cl_event event)
{
    cl_context context = NULL;
    if (event)
        real.clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof context, &context, NULL);
    return driver_of_context(context);
}

const union api *driver_api(const struct driver *driver, enum api_call call)
{
    if (!driver && api_rows[call].linkage == BY_ADDRESS)
        while ((driver = driver_next(driver)) && !real_provides(&driver->api, call))
            ;
    return driver ? &driver->api : &real;
}
