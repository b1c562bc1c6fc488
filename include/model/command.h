/* Descriptions of the program's calls, as the cure and its observers pass them around. */
#ifndef CLAUTOFLUSH_MODEL_COMMAND_H
#define CLAUTOFLUSH_MODEL_COMMAND_H

#include "loader/api.h"
#include "os/frame.h"

/* A call of the program's, as reports name it. */
struct command {
    const struct api_row *call;
    call_site site;
    cl_kernel kernel;
};

struct range {
    cl_uint dims; /* 0 for clEnqueueTask */
    const size_t *offset, *global, *local;
};

struct launch {
    cl_kernel kernel;
    call_site site;
    struct range range;
};

/* A clEnqueue* in progress. The pointers are to its own parameters, which the cure may rewrite. */
struct enqueue {
    enum api_call call;
    enum call_kind kind;
    call_site site;
    cl_command_queue handle;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event **event;
    cl_bool *blocking;
    cl_kernel kernel;
    struct range range;
    struct {
        cl_uint count;
        void *const *handles;
    } objects; /* its semaphores, or its command buffer */
};

/* Whether the command waits for something that no event shows. */
INLINE bool enqueue_is_opaque(const struct enqueue *enqueue)
{
    return enqueue->call == API_clEnqueueNativeKernel ||
           enqueue->call == API_clEnqueueWaitSemaphoresKHR ||
           enqueue->call == API_clEnqueueReadHostPipeINTEL ||
           enqueue->call == API_clEnqueueWriteHostPipeINTEL;
}

#endif
