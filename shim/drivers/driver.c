/* Finds the driver behind a handle, and chooses its rules. */
#include "drivers/driver.h"

#include <strings.h>

#include "drivers/rules.h"

/* A platform's name, and its rules for CPU devices and for others. Any other is cautious. */
static const struct known_platform {
    const char *name;
    enum rules cpu, other;
} known_platforms[] = {
    {"ANGLE Vulkan", RULES_waiting_flush, RULES_waiting_flush},
    {"Clover", RULES_clover, RULES_clover},
    {"clvk", RULES_clvk, RULES_clvk},
    {"Intel Gen OCL Driver", RULES_waiting_flush, RULES_waiting_flush},
    {"Intel(R) CPU Runtime for OpenCL(TM) Applications", RULES_intel_cpu, RULES_cautious},
    {"Intel(R) FPGA SDK for OpenCL(TM)", RULES_waiting_flush, RULES_waiting_flush},
    {"Intel(R) OpenCL", RULES_intel_cpu, RULES_cautious},
    {"NVIDIA CUDA", RULES_nvidia, RULES_nvidia},
    {"Oclgrind", RULES_oclgrind, RULES_oclgrind},
    {"Portable Computing Language", RULES_pocl, RULES_pocl},
    {"rusticl", RULES_rusticl, RULES_rusticl},
    {"Vivante OpenCL Platform", RULES_waiting_flush, RULES_waiting_flush},
    {"Xilinx", RULES_xrt, RULES_xrt},
};

#define ADAPT(id, name) [RULES_##id] = id##_adapt,
static void (*const adapt[])(struct driver *driver) = {RULE_SETS(ADAPT)};

static struct driver drivers[32];
static atomic_uint driver_count;

static enum rules choose_rules(const struct driver *driver, cl_device_id device)
{
    if (options.rules != RULES_auto)
        return options.rules;
    enum rules rules = RULES_cautious;
    for (size_t i = 0; i < COUNT(known_platforms); i++)
        if (!strcasecmp(driver->name, known_platforms[i].name))
            rules = driver->is_cpu ? known_platforms[i].cpu : known_platforms[i].other;
    return rules == RULES_rusticl ? rusticl_rules(driver->api, device) : rules;
}

static void describe(struct driver *driver, cl_device_id device)
{
    const union api *api = driver->api;
    char name[256] = "", version[256] = "";
    api->clGetPlatformInfo(driver->platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    api->clGetPlatformInfo(driver->platform, CL_PLATFORM_VERSION, sizeof version - 1, version,
                           NULL);
    memcpy(driver->name, name, sizeof driver->name - 1);
    driver->has_1_2 = strncmp(version, "OpenCL 1.2", strlen("OpenCL 1.2")) >= 0 &&
                      api->clEnqueueMarkerWithWaitList && api->clEnqueueBarrierWithWaitList;
    driver->rules = choose_rules(driver, device);
    driver->operations = cautious_operations;
    adapt[driver->rules](driver);
    if (!options.inserts)
        plain_drop_workarounds(driver);
}

static struct driver *find(cl_platform_id platform, bool is_cpu)
{
    for (struct driver *driver = drivers; driver < drivers + driver_count; driver++)
        if (driver->platform == platform && driver->is_cpu == is_cpu)
            return driver;
    return NULL;
}

struct driver *driver_of_device(struct library *library, cl_device_id device)
{
    KEEP_ERRNO;
    const union api *api = &library->api;
    cl_platform_id platform = NULL;
    cl_device_type type = 0;
    if (!device || !library->has_needed_calls ||
        api->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL))
        return NULL;
    api->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    bool is_cpu = type & CL_DEVICE_TYPE_CPU;
    struct driver *driver = find(platform, is_cpu);
    if (driver)
        return driver;
    library_pin(library);
    struct driver described = {api, .reached = library->reached, .platform = platform,
                               .is_cpu = is_cpu};
    describe(&described, device);

    lock();
    driver = find(platform, is_cpu);
    if (!driver && driver_count < COUNT(drivers)) {
        driver = &drivers[driver_count];
        *driver = described;
        driver_count++;
    }
    unlock();
    return driver;
}

struct driver *driver_of_queue(struct library *library, cl_command_queue queue)
{
    cl_device_id device = NULL;
    if (queue && library->has_needed_calls)
        library->api.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    return driver_of_device(library, device);
}

struct driver *driver_of_event(struct library *library, cl_event event)
{
    cl_context context = NULL;
    cl_device_id devices[256] = {NULL};
    if (event && library->has_needed_calls)
        library->api.clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof context, &context, NULL);
    if (context)
        library->api.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    return driver_of_device(library, devices[0]);
}
