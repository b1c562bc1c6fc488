/* reopen VENDORS...: for each in turn, opens the loader, prints its platforms and closes it. */
#include <CL/cl.h>
#include <dlfcn.h>

#include "check.h"

#define CL(name) ((__typeof__(name) *)dlsym(loader, #name))

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        setenv("OCL_ICD_VENDORS", arguments[i], 1);
        void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
        cl_platform_id platforms[8];
        cl_uint found = 0;
        CL(clGetPlatformIDs)(8, platforms, &found);
        for (cl_uint at = 0; at < found; at++) {
            char name[256];
            OK(CL(clGetPlatformInfo)(platforms[at], CL_PLATFORM_NAME, sizeof name, name, NULL));
            puts(name);
        }
        puts("closing");
        CHECK(dlclose(loader) == 0);
    }
}
