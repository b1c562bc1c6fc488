/* Buffers and shared virtual memory. */
#include "core.h"

static void copy(const struct work *work)
{
    if (work->to && work->from)
        memmove(work->to, work->from, work->size);
}

struct work work_copy(void *to, const void *from, size_t size)
{
    return (struct work){.run = copy, .to = to, .from = from, .size = size};
}

static void fill(const struct work *work)
{
    for (size_t at = 0; at + work->pattern_size <= work->size; at += work->pattern_size)
        memcpy((char *)work->to + at, work->storage, work->pattern_size);
}

struct work work_fill(void *to, const void *pattern, size_t pattern_size, size_t size)
{
    if (!to || !pattern || !pattern_size)
        return (struct work){0};
    return (struct work){.run = fill,
                         .to = to,
                         .size = size,
                         .pattern_size = pattern_size,
                         .storage = memcpy(allocate(pattern_size), pattern, pattern_size)};
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *error)
{
    CALL(NULL, NULL);
    if (!valid(context, CONTEXT))
        return result(NULL, CL_INVALID_CONTEXT, error);
    if (!size)
        return result(NULL, CL_INVALID_BUFFER_SIZE, error);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return result(NULL, CL_INVALID_HOST_PTR, error);
    cl_mem buffer = object_new(MEM, sizeof *buffer, context);
    buffer->size = size;
    buffer->data = flags & CL_MEM_USE_HOST_PTR ? host : (buffer->object.storage = allocate(size));
    if (host)
        memmove(buffer->data, host, size);
    return result(buffer, CL_SUCCESS, error);
}

cl_int clGetMemObjectInfo(cl_mem buffer, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(buffer, MEM))
        return CL_INVALID_MEM_OBJECT;
    return what == CL_MEM_SIZE      ? ANSWER(size_t, buffer->size)
           : what == CL_MEM_CONTEXT ? ANSWER(void *, buffer->object.parent)
                                    : CL_INVALID_VALUE;
}

/* The address of part of a buffer, which the request then uses; or NULL, and a refusal. */
static void *locate(struct request *request, cl_mem buffer, size_t offset, size_t size)
{
    if (!valid(buffer, MEM))
        request->refusal = CL_INVALID_MEM_OBJECT;
    else if (offset > buffer->size || size > buffer->size - offset)
        request->refusal = CL_INVALID_VALUE;
    else
        request->work.uses[request->work.uses[0] != NULL] = buffer;
    return request->refusal ? NULL : buffer->data + offset;
}

static cl_int transfer(cl_command_queue queue, struct waits waits, struct request request, void *to,
                       const void *from, size_t size)
{
    struct work work = work_copy(to, from, size);
    memcpy(work.uses, request.work.uses, sizeof work.uses);
    request.work = work;
    if (!request.refusal && (!to || !from))
        request.refusal = CL_INVALID_VALUE;
    return enqueue(queue, waits, request);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *to, WAIT_PARAMS)
{
    CALL(queue, NULL);
    struct request request = {.type = CL_COMMAND_READ_BUFFER, .blocking = blocking};
    const void *from = locate(&request, buffer, offset, size);
    return transfer(queue, WAITS, request, to, from, size);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *from, WAIT_PARAMS)
{
    CALL(queue, NULL);
    struct request request = {.type = CL_COMMAND_WRITE_BUFFER, .blocking = blocking};
    void *to = locate(&request, buffer, offset, size);
    return transfer(queue, WAITS, request, to, from, size);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from_offset,
                           size_t to_offset, size_t size, WAIT_PARAMS)
{
    CALL(queue, NULL);
    struct request request = {.type = CL_COMMAND_COPY_BUFFER};
    const void *from = locate(&request, source, from_offset, size);
    void *to = locate(&request, target, to_offset, size);
    return transfer(queue, WAITS, request, to, from, size);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_PARAMS)
{
    CALL(queue, NULL);
    struct request request = {.type = CL_COMMAND_FILL_BUFFER};
    void *to = locate(&request, buffer, offset, size);
    request.work = work_fill(to, pattern, pattern_size, size);
    request.work.uses[0] = buffer;
    return enqueue(queue, WAITS, request);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, WAIT_PARAMS, cl_int *error)
{
    CALL(queue, NULL);
    struct request request = {.type = CL_COMMAND_MAP_BUFFER, .blocking = blocking};
    void *place = locate(&request, buffer, offset, size);
    return result(place, enqueue(queue, WAITS, request), error);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    CALL(NULL, NULL);
    return valid(context, CONTEXT) ? allocate(size) : NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
    CALL(NULL, NULL);
    free(pointer);
}
