/* listing DEPTH [fork]: looks at what OpenCL offers, and prints how many threads it then has. The
 * depth is "count", "platforms", "names" or "devices". With "fork", a child goes on to do work. */
#include <sys/wait.h>

#include "support/measure.h"
#include "work.h"

static void list(const char *depth)
{
    cl_uint count = 0;
    clGetPlatformIDs(0, NULL, &count);
    if (!count || strcmp(depth, "count") == 0)
        return;
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    if (strcmp(depth, "platforms") == 0)
        return;
    char name[256];
    CL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strcmp(depth, "devices") == 0)
        CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
}

int main(int argc, char **argv)
{
    list(argv[1]);
    printf("%ld\n", process_status("Threads:"));
    if (argc < 3)
        return 0;

    pid_t child = fork();
    if (!child) {
        alarm(30);
        set_up();
        add(first, NULL, NULL);
        _exit(read_counter(first, NULL) != 1);
    }
    int status;
    return waitpid(child, &status, 0) != child || status != 0;
}
