/* Where calls come in. Every entry is expanded from the API table. */
#include "base/log.h"
#include "calls.h"
#include "enqueue.h"

#define FIRST(...) FIRST_OF(__VA_ARGS__, )
#define FIRST_OF(first, ...) first

/* The program's call has no other trace than this, so each entry takes it for itself. */
#define CALLER __builtin_return_address(0)

#define TRACKING_ENTRY(type, name, params, args)                                                   \
    static type CL_API_CALL tracking_##name params                                                 \
    {                                                                                              \
        return track_##name(CALLER, LIST args);                                                    \
    }
#define ENTRIES_BY_ADDRESS TRACKING_ENTRY
#define ENTRIES_EXPORTED(type, name, params, args)                                                 \
    TRACKING_ENTRY(type, name, params, args)                                                       \
    EXPORT type CL_API_CALL name params                                                            \
    {                                                                                              \
        if (LIKELY(!PEEK(real_layered)))                                                           \
            return track_##name(CALLER, LIST args);                                                \
        return loader.name args;                                                                   \
    }

#define DESCRIBE(name, ...)                                                                        \
    {                                                                                              \
        .call = API_##name, .command.call = #name, .command.site = caller, .handle = queue,        \
        .wait_count = wait_count, .wait_list = wait_list, .event = &event, __VA_ARGS__             \
    }

#define COMMAND(name, way, params, args, ...)                                                      \
    static NOINLINE cl_int long_##name(const void *caller, LIST params)                            \
    {                                                                                              \
        struct enqueue enqueue = DESCRIBE(name, __VA_ARGS__);                                      \
        struct enqueue_state state;                                                                \
        const union api *api = enqueue_begin(&enqueue, &state);                                    \
        cl_int error = api->name args;                                                             \
        enqueue_end(&enqueue, &state, error);                                                      \
        return error;                                                                              \
    }                                                                                              \
    INLINE cl_int track_##name(const void *caller, LIST params)                                    \
    {                                                                                              \
        const struct enqueue enqueue = DESCRIBE(name, __VA_ARGS__);                                \
        struct queue *record;                                                                      \
        if (!enqueue_is_plain(&enqueue, &record))                                                  \
            return long_##name(caller, LIST args);                                                 \
        position before = PEEK(record->enqueued);                                                  \
        cl_int error = record->driver->api.name args;                                              \
        if (!LIKELY(error == CL_SUCCESS))                                                          \
            return error;                                                                          \
        enqueue_count(record, &enqueue, before);                                                   \
        return CL_SUCCESS;                                                                         \
    }                                                                                              \
    ENTRIES_##way(cl_int, name, params, args)

#define ENQUEUE(name, way, params, args, ...)                                                      \
    COMMAND(name, way, (cl_command_queue queue, LIST params, WAIT_PARAMS),                         \
            (queue, LIST args, WAIT_ARGS), __VA_ARGS__)

#define MAP(name, params, args)                                                                    \
    static void *track_##name(const void *caller, cl_command_queue queue, LIST params,             \
                              WAIT_PARAMS, cl_int *error)                                          \
    {                                                                                              \
        struct enqueue enqueue = DESCRIBE(name, .blocking = &blocking);                            \
        struct enqueue_state state;                                                                \
        const union api *api = enqueue_begin(&enqueue, &state);                                    \
        cl_int own_error = CL_SUCCESS, *result = error ? error : &own_error;                       \
        void *mapped = api->name(queue, LIST args, WAIT_ARGS, result);                             \
        enqueue_end(&enqueue, &state, mapped ? CL_SUCCESS : *result);                              \
        return mapped;                                                                             \
    }                                                                                              \
    ENTRIES_EXPORTED(void *, name,                                                                 \
                     (cl_command_queue queue, LIST params, WAIT_PARAMS, cl_int * error),           \
                     (queue, LIST args, WAIT_ARGS, error))

#define CALL(type, name, way, params, args, failure)                                               \
    static NOINLINE type trace_##name(const void *caller, LIST params)                             \
    {                                                                                              \
        if (strncmp(#name, "clEnqueue", strlen("clEnqueue")) != 0) /* those trace themselves */    \
            trace_call(#name, _Generic(FIRST args, cl_uint : NULL, default : FIRST args));         \
        return on_##name(caller, LIST args);                                                       \
    }                                                                                              \
    INLINE type track_##name(const void *caller, LIST params)                                      \
    {                                                                                              \
        if (LIKELY(options.log != LOG_TRACE))                                                      \
            return on_##name(caller, LIST args);                                                   \
        return trace_##name(caller, LIST args);                                                    \
    }                                                                                              \
    ENTRIES_##way(type, name, params, args)

#define USES(...)
#include "api_table.h"

#define IF_EXPORTED(entry) .entry = entry,
#define IF_BY_ADDRESS(entry)
#define IF_UNWRAPPED(entry)

const union api exported_entries = {{
#define CALL(type, name, way, ...) IF_##way(name)
#include "api_table.h"
}};

const union api tracking_entries = {{
#define CALL(type, name, ...) .name = tracking_##name,
#define USES(...)
#include "api_table.h"
}};

void trace_call(const char *name, const void *object)
{
    lock();
    const struct queue *queue = queue_lookup((cl_command_queue)object);
    unsigned id = queue ? queue->id : 0;
    unlock();
    if (id)
        log_trace("%s(queue %u)", name, id);
    else if (object)
        log_trace("%s(%p)", name, object);
    else
        log_trace("%s", name);
}
