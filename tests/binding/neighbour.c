/* Another preload, of the usual kind: it wraps functions and finds the next ones by RTLD_NEXT. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

pid_t getppid(void)
{
    puts("neighbour: getppid");
    return ((__typeof__(getppid) *)dlsym(RTLD_NEXT, __func__))();
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    fputs("neighbour: clWaitForEvents\n", stderr);
    return ((__typeof__(clWaitForEvents) *)dlsym(RTLD_NEXT, __func__))(count, events);
}
