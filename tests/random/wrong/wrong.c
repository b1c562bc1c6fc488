/* Stands in for the library and makes one mistake, which the comparison must catch. The build
 * names it in MISTAKE. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifndef MISTAKE
#define MISTAKE "does_nothing"
#endif
#define MAKES(mistake) (strcmp(MISTAKE, mistake) == 0)
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

__attribute__((destructor)) static void report(void)
{
    if (MAKES("always_finds"))
        fputs("{\"type\":\"finding\"}\n", stderr);
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t size, void *value,
                      size_t *size_out)
{
    cl_command_queue queue = NULL;
    cl_int status = CL_COMPLETE;
    if (MAKES("flushes_at_query")) {
        REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
        REAL(clGetEventInfo)
        (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    }
    if (queue && status > CL_COMPLETE)
        clFlush(queue);
    return REAL(clGetEventInfo)(event, what, size, value, size_out);
}

cl_int clFinish(cl_command_queue queue)
{
    if (MAKES("finishes_with_marker"))
        clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL);
    return REAL(clFinish)(queue);
}
