/* Kernel launches, and the other enqueues of the dispatch table. */
#include "core.h"

static void run_native(const struct work *work)
{
    work->function(work->storage);
}

struct work work_native(void (*function)(void *), const void *arguments, size_t size)
{
    return (struct work){.run = function ? run_native : NULL,
                         .function = function,
                         .storage = arguments ? memcpy(allocate(size), arguments, size) : NULL};
}

#define CORE(name, params, ...)                                                                    \
    cl_int name(cl_command_queue queue, LIST params, WAIT_PARAMS)                                  \
    {                                                                                              \
        CALL(queue, NULL);                                                                         \
        return enqueue(queue, WAITS, (struct request){.type = CL_COMMAND_TASK, __VA_ARGS__});      \
    }
#define EXTENSION(...)
#include "commands.h"

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAIT_PARAMS)
{
    CALL(queue, NULL);
    if (dimensions < 1 || dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    return enqueue(queue, WAITS, request_launch(kernel, offset, global));
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAIT_PARAMS)
{
    CALL(queue, NULL);
    return enqueue(queue, WAITS, request_launch(kernel, NULL, &(size_t){1}));
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                        WAIT_PARAMS, cl_int *error)
{
    CALL(queue, NULL);
    static char pixel[16];
    struct request request = {.type = CL_COMMAND_MAP_IMAGE, .blocking = blocking};
    return result(pixel, enqueue(queue, WAITS, request), error);
}
