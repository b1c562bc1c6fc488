/* mock_loader DRIVER SLOTS [LAYER INIT-FUNCTION]: a loader with a dispatch table of any length,
 * inside a program. The table ends at a page that cannot be read. */
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

static union {
    cl_icd_dispatch named;
    void *slot[256];
} table;

#define CL(name) ((__typeof__(name) *)table.named.name)
#include "forget.h"

typedef cl_int init_function(cl_uint, void *const *, cl_uint *, void *const **);
typedef cl_int init_with_properties(cl_uint, void *const *, cl_uint *, void *const **,
                                    const cl_ulong *);

static void add_driver(const char *path)
{
    void *driver = dlopen(path, RTLD_NOW);
    CHECK(driver);
    void *(*address_of)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *get_platforms = address_of("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    OK(get_platforms(1, &platform, NULL));
    table.named = **(cl_icd_dispatch **)platform;
    table.named.clGetPlatformIDs = get_platforms;
}

static void check_info(__typeof__(clGetLayerInfo) *get_info)
{
    cl_uint version;
    char name[32];
    size_t size;
    OK(get_info(CL_LAYER_API_VERSION, sizeof version, &version, NULL));
    CHECK(version == CL_LAYER_API_VERSION_100);
    OK(get_info(CL_LAYER_NAME, 0, NULL, &size));
    OK(get_info(CL_LAYER_NAME, size, name, NULL));
    CHECK(strcmp(name, "clautoflush") == 0);
    CHECK(get_info(CL_LAYER_NAME, size - 1, name, NULL) == CL_INVALID_VALUE);
    CHECK(get_info(0, sizeof name, name, NULL) == CL_INVALID_VALUE);
}

static void add_layer(void *layer, const char *init_name, cl_uint slots)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    void **below = (void **)(pages + page) - slots;
    memcpy(below, table.slot, slots * sizeof *below);

    void *init = dlsym(layer, init_name), *const * above;
    cl_uint count;
    OK(strcmp(init_name, "clInitLayer") == 0
           ? ((init_function *)init)(slots, below, &count, &above)
           : ((init_with_properties *)init)(slots, below, &count, &above, NULL));
    CHECK(count <= slots);
    for (cl_uint i = 0; i < count; i++)
        if (above[i])
            table.slot[i] = above[i];
}

int main(int count, char **arguments)
{
    add_driver(arguments[1]);
    void *layer = count > 3 ? dlopen(arguments[3], RTLD_NOW) : NULL;
    if (layer) {
        check_info(dlsym(layer, "clGetLayerInfo"));
        add_layer(layer, arguments[4], (cl_uint)strtoul(arguments[2], NULL, 10));
    }
    forget();
    if (layer) {
        OK(((cl_int(*)(void))dlsym(layer, "clDeinitLayer"))());
        CHECK(dlclose(layer) == 0);
    }
}
