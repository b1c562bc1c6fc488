/* The jobs that call OpenCL. */
#include "child.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdarg.h>

#include "os/base.h"
#include "scenarios/stage.h"

#define MAX_PLATFORMS 64
#define MAX_DEVICES 256

PRINTF(1) static _Noreturn void give_up(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    putchar('\n');
    vprintf(format, args);
    putchar('\n');
    va_end(args);
    _exit(PROBE_TROUBLE);
}

void *opencl_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function)
        give_up("the OpenCL library has no %s; the probe needs OpenCL 1.1 or later", name);
    return function;
}

/* Some vendors ship their library only under the name that has no version. */
static void open_loader(void)
{
    if (dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_GLOBAL))
        return;
    char why[512];
    snprintf(why, sizeof why, "%s", dlerror());
    if (!dlopen("libOpenCL.so", RTLD_LAZY | RTLD_GLOBAL))
        give_up("there is no OpenCL loader (%s); install one, name its folder in "
                "LD_LIBRARY_PATH, or give a driver's file as --probe=FILE",
                why);
}

/* A driver that is made only for a loader exports a lookup function, and little or nothing else. */
static void open_driver(const char *file)
{
    void *driver = dlopen(file, RTLD_LAZY | RTLD_GLOBAL);
    if (!driver)
        give_up("cannot open the driver: %s", dlerror());
    if (dlsym(driver, "clGetPlatformIDs") && dlsym(driver, "clFinish"))
        return;
    if (dlsym(driver, "clGetExtensionFunctionAddress"))
        give_up("%s works only behind a loader; name it in OCL_ICD_VENDORS, and run --probe "
                "with no file",
                file);
    give_up("%s is not an OpenCL driver", file);
}

static void open_opencl(const char *file)
{
    if (*file)
        open_driver(file);
    else
        open_loader();
}

static cl_uint find_platforms(cl_platform_id platforms[MAX_PLATFORMS])
{
    cl_uint count;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return 0;
    return count < MAX_PLATFORMS ? count : MAX_PLATFORMS;
}

static cl_uint find_devices(cl_platform_id platform, cl_device_id devices[MAX_DEVICES])
{
    cl_uint count;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) != CL_SUCCESS)
        return 0;
    return count < MAX_DEVICES ? count : MAX_DEVICES;
}

/* A driver's text must not end the field or the line. */
static void print_field(const char *text)
{
    putchar('\t');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        putchar(iscntrl(*at) ? ' ' : *at);
}

static void print_device(cl_platform_id platform, cl_device_id listed, cl_uint p, cl_uint d)
{
    char name[1024] = "", driver[1024] = "", version[1024] = "";
    clGetDeviceInfo(listed, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof driver - 1, driver, NULL);
    clGetDeviceInfo(listed, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    printf("\n" DEVICE_LINE "\t%u:%u", p, d);
    print_field(name);
    print_field(driver);
    print_field(version);
    putchar('\n');
}

int child_list(const char *file)
{
    open_opencl(file);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = find_platforms(platforms), total = 0;
    if (!platform_count)
        give_up("there is no OpenCL device: %s",
                *file ? "the driver offers no platform" : "the loader finds no driver");
    for (cl_uint p = 0; p < platform_count; p++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = find_devices(platforms[p], devices);
        for (cl_uint d = 0; d < count; d++)
            print_device(platforms[p], devices[d], p, d);
        total += count;
    }
    if (!total)
        give_up("there is no OpenCL device: a driver is installed, but offers none "
                "(Mesa's may need RUSTICL_ENABLE)");
    puts(RIGHT_LINE);
    return 0;
}

static cl_device_id device_at(const char *id)
{
    char *colon;
    unsigned long p = strtoul(id, &colon, 10), d = strtoul(colon + (*colon == ':'), NULL, 10);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id devices[MAX_DEVICES];
    EXPECT(p < find_platforms(platforms) && d < find_devices(platforms[p], devices));
    return devices[d];
}

int child_run(const char *file, const char *device_id, const char *work, const char *scenario,
              const char *library)
{
    const struct scenario *chosen = scenario_named(scenario);
    if ((*scenario && !chosen) || work_named(work) == WORK_KINDS)
        give_up("there is no scenario \"%s\" of %s", scenario, work);

    /* The dynamic linker only warns of a preload that it cannot load. */
    if (*library && !dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
        give_up("%s cannot be preloaded: %s", library,
                dlopen(library, RTLD_LAZY) ? "its path has a space or a colon" : dlerror());

    open_opencl(file);
    stage_set_up(device_at(device_id), work_named(work));
    puts("\n" READY_LINE);
    if (chosen) {
        chosen->run();
        stage_check();
    }
    puts("\n" RIGHT_LINE);
    return 0;
}
