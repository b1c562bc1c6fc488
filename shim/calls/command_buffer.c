/* Command buffers (cl_khr_command_buffer). What they hold is not modelled: each queue that one is
 * enqueued on is flushed at once. */
#include <stdlib.h>

#include "calls/calls.h"
#include "calls/enqueue.h"
#include "flush/flush.h"

/* From cl_ext.h, where they are provisional. */
enum { BUFFER_STATE = 0x1297, STATE_EXECUTABLE = 1, STATE_PENDING = 2 };
#define FIRST_WITHOUT_PENDING CL_MAKE_VERSION(0, 9, 8)

/* The queues that an enqueue means when it names none. Like an event's record, it stays until the
 * driver reuses the handle. */
struct command_buffer {
    void *handle;
    UT_hash_handle hh;
    bool can_be_pending; /* known only if an observer may alter the state */
    cl_uint count;
    cl_command_queue queues[];
};

static struct command_buffer *buffers;

static bool has_pending_state(const union api *api, cl_command_queue queue)
{
    cl_device_id device = NULL;
    size_t size = 0;
    if (!api->clGetCommandQueueInfo || !api->clGetDeviceInfo ||
        api->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL) ||
        api->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size))
        return false;
    cl_name_version *list = calloc(1, size);
    bool has = false;
    if (list && !api->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, list, NULL))
        for (size_t i = 0; i < size / sizeof *list; i++)
            has |= !strcmp(list[i].name, "cl_khr_command_buffer") &&
                   list[i].version < FIRST_WITHOUT_PENDING;
    free(list);
    return has;
}

static void *created(const struct thread *self, void *handle, cl_uint count,
                     const cl_command_queue *queues)
{
    KEEP_ERRNO;
    if (!handle || !queues)
        return handle;
    bool pends =
        OBSERVED(answering) && count && has_pending_state(&thread_library(self)->api, *queues);
    struct command_buffer *buffer = allocate(sizeof *buffer + count * sizeof *queues), *old;
    lock();
    event_forget(handle);
    HASH_FIND_PTR(buffers, &handle, old);
    if (old)
        HASH_DEL(buffers, old);
    if (buffer) {
        *buffer =
            (struct command_buffer){.handle = handle, .can_be_pending = pends, .count = count};
        memcpy(buffer->queues, queues, count * sizeof *queues);
        HASH_ADD_PTR(buffers, handle, buffer);
        if (!HASH_ADDED(buffer)) {
            free(buffer);
            out_of_memory = true;
        }
    }
    unlock();
    free(old);
    return handle;
}

void *on_clCreateCommandBufferKHR(struct thread *self, cl_uint count,
                                  const cl_command_queue *queues, const cl_ulong *properties,
                                  cl_int *error)
{
    return created(self, BELOW(self, clCreateCommandBufferKHR)(count, queues, properties, error),
                   count, queues);
}

void *on_clRemapCommandBufferKHR(struct thread *self, void *buffer, cl_bool automatic,
                                 cl_uint count, const cl_command_queue *queues,
                                 cl_uint handle_count, void *const *handles, void **handles_out,
                                 cl_int *error)
{
    return created(self,
                   BELOW(self, clRemapCommandBufferKHR)(buffer, automatic, count, queues,
                                                        handle_count, handles, handles_out, error),
                   count, queues);
}

/* The buffer's queue of that index, or NULL. */
static cl_command_queue queue_at(void *handle, cl_uint count, const cl_command_queue *queues,
                                 cl_uint index)
{
    if (queues)
        return index < count ? queues[index] : NULL;
    struct command_buffer *buffer;
    lock();
    HASH_FIND_PTR(buffers, &handle, buffer);
    cl_command_queue queue = buffer && index < buffer->count ? buffer->queues[index] : NULL;
    unlock();
    return queue;
}

cl_int on_clEnqueueCommandBufferKHR(struct thread *self, cl_uint count, cl_command_queue *queues,
                                    void *buffer, WAIT_PARAMS)
{
    struct enqueue enqueue = {.call = API_clEnqueueCommandBufferKHR,
                              .kind = KIND_COMMAND_BUFFER,
                              .site = PEEK(self->caller),
                              .handle = queue_at(buffer, count, queues, 0),
                              .wait_count = wait_count,
                              .wait_list = wait_list,
                              .event = &event,
                              .objects = {1, &buffer}};
    struct enqueue_state state;
    enqueue_begin(self, &enqueue, &state);
    cl_int error = BELOW(self, clEnqueueCommandBufferKHR)(count, queues, buffer, WAIT_ARGS);
    enqueue_end(&enqueue, &state, error);

    cl_command_queue other;
    for (cl_uint i = 1; !error && (other = queue_at(buffer, count, queues, i)); i++) {
        lock();
        struct queue *queue = queue_lookup(other);
        if (queue)
            demand_queue(queue, count_command(queue, false, queue->count.enqueued));
        flush_and_unlock();
    }
    return error;
}

static bool can_be_pending(void *handle)
{
    struct command_buffer *buffer;
    lock();
    HASH_FIND_PTR(buffers, &handle, buffer);
    bool can = buffer && buffer->can_be_pending;
    unlock();
    return can;
}

cl_int on_clGetCommandBufferInfoKHR(struct thread *self, void *buffer, QUERY_PARAMS)
{
    cl_uint state;
    if (what != BUFFER_STATE || !value || size < sizeof state)
        return BELOW(self, clGetCommandBufferInfoKHR)(buffer, QUERY_ARGS);
    bool already_awaited = query_begin(self, buffer, false);
    cl_int error = BELOW(self, clGetCommandBufferInfoKHR)(buffer, QUERY_ARGS);
    if (error != CL_SUCCESS || already_awaited)
        return error;
    memcpy(&state, value, sizeof state);

    /* In a revision that never says "pending", no state shows that the command has ended. */
    cl_int status = state == STATE_PENDING ? CL_QUEUED : CL_COMPLETE;
    if (state == STATE_PENDING || (state == STATE_EXECUTABLE && can_be_pending(buffer)))
        query_end(self, buffer, &status, true);
    if (status != CL_COMPLETE)
        memcpy(value, &(cl_uint){STATE_PENDING}, sizeof state);
    return error;
}
