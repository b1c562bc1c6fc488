/* Where calls come in. Every entry is expanded from the API table, and has up to three paths: a
 * fast one for the commonest calls, a slow one inside the bracket, and one straight to the driver.
 */
#include "entry/entry.h"

#include "calls/calls.h"
#include "calls/enqueue.h"
#include "drivers/driver.h"
#include "entry/bracket.h"

#define FIRST(...) FIRST_OF(__VA_ARGS__, )
#define FIRST_OF(first, ...) first
#define OBJECT(args) _Generic(FIRST args, cl_uint : NULL, default : FIRST args)

/* The program's call has no other trace than this, so each entry takes it for itself. */
#define CALLER __builtin_return_address(0)

static struct driver *driver_of_other(UNUSED const void *object)
{
    return NULL;
}

#define DRIVER_OF(object)                                                                          \
    _Generic(object, cl_command_queue                                                              \
             : driver_of_queue, cl_context                                                         \
             : driver_of_context, cl_kernel                                                        \
             : driver_of_kernel, default                                                           \
             : driver_of_other)(object)

#define STRAIGHT(name, args)                                                                       \
    driver_api(driver_needed_for(API_##name) ? DRIVER_OF(OBJECT(args)) : NULL, API_##name)         \
        ->name args

/* The statements after `args` set `result`. */
#define SLOW_PATH(type, name, params, args, ...)                                                   \
    static NOINLINE type slow_##name(const void *caller, LIST params)                              \
    {                                                                                              \
        struct bracket bracket;                                                                    \
        struct thread *self =                                                                      \
            bracket_begin(&bracket, &api_rows[API_##name], caller, OBJECT(args), ANCHOR);          \
        if (!self)                                                                                 \
            return STRAIGHT(name, args);                                                           \
        type result;                                                                               \
        __VA_ARGS__;                                                                               \
        bracket_end(&bracket);                                                                     \
        return result;                                                                             \
    }

/* Each has a fast_NAME(), which sets *result and returns true if it could make the call. */
#define ENTRIES_BY_ADDRESS(type, name, params, args)                                               \
    static type CL_API_CALL tracking_##name params                                                 \
    {                                                                                              \
        type result;                                                                               \
        if (fast_##name(~(unsigned)DETOUR_LAYERED, &result, CALLER, LIST args))                    \
            return result;                                                                         \
        return slow_##name(CALLER, LIST args);                                                     \
    }
#define ENTRIES_EXPORTED(type, name, params, args)                                                 \
    ENTRIES_BY_ADDRESS(type, name, params, args)                                                   \
    EXPORT type CL_API_CALL name params                                                            \
    {                                                                                              \
        type result;                                                                               \
        if (fast_##name(~0U, &result, CALLER, LIST args))                                          \
            return result;                                                                         \
        if (PEEK(thread_detours) & DETOUR_LAYERED)                                                 \
            return loader.name args;                                                               \
        return slow_##name(CALLER, LIST args);                                                     \
    }

#define NO_FAST_PATH(type, name)                                                                   \
    static inline bool fast_##name(UNUSED unsigned detours, UNUSED type *result, ...)              \
    {                                                                                              \
        return false;                                                                              \
    }

#define DESCRIBE(name, call_kind, ...)                                                             \
    {                                                                                              \
        .call = API_##name, .kind = KIND_##call_kind, .site = caller, .handle = queue,             \
        .wait_count = wait_count, .wait_list = wait_list, .event = &event, __VA_ARGS__             \
    }

#define COMMAND_ROW(name, linkage, kind, params, args, ...)                                        \
    SLOW_PATH(                                                                                     \
        cl_int, name, params, args, struct enqueue enqueue = DESCRIBE(name, kind, __VA_ARGS__);    \
        struct enqueue_state state; const union api *api = enqueue_begin(self, &enqueue, &state);  \
        result = api->name args; enqueue_end(&enqueue, &state, result))                            \
    INLINE bool fast_##name(unsigned detours, cl_int *result, const void *caller, LIST params)     \
    {                                                                                              \
        const struct enqueue enqueue = DESCRIBE(name, kind, __VA_ARGS__);                          \
        struct thread *self = thread_self;                                                         \
        struct queue *record;                                                                      \
        if (!bracket_is_ready_to_enqueue(self, detours, KIND_##kind, event) ||                     \
            !enqueue_is_plain(self, &enqueue, &record))                                            \
            return false;                                                                          \
        thread_note_call(self, &api_rows[API_##name], caller, queue);                              \
        position expected = enqueue_begin_fast(self, record, &enqueue);                            \
        *result = record->api->name args;                                                          \
        thread_note_return(self);                                                                  \
        if (LIKELY(*result == CL_SUCCESS))                                                         \
            *result = enqueue_end_fast(self, record, &enqueue, expected);                          \
        return true;                                                                               \
    }                                                                                              \
    ENTRIES_##linkage(cl_int, name, params, args)

#define MAP_ENTRIES(name, params, args)                                                            \
    SLOW_PATH(                                                                                     \
        void *, name, params, args,                                                                \
        struct enqueue enqueue = DESCRIBE(name, MAPS, .blocking = &blocking);                      \
        struct enqueue_state state; const union api *api = enqueue_begin(self, &enqueue, &state);  \
        cl_int own_error = CL_SUCCESS; error = error ? error : &own_error;                         \
        result = api->name args; enqueue_end(&enqueue, &state, result ? CL_SUCCESS : *error))      \
    NO_FAST_PATH(void *, name)                                                                     \
    ENTRIES_EXPORTED(void *, name, params, args)

#define MAP(name, params, args)                                                                    \
    MAP_ENTRIES(name, (cl_command_queue queue, LIST params, WAIT_PARAMS, cl_int * error),          \
                (queue, LIST args, WAIT_ARGS, error))

#define CALL(type, name, linkage, kind, params, args, failure)                                     \
    SLOW_PATH(type, name, params, args, result = on_##name(self, LIST args))                       \
    NO_FAST_PATH(type, name)                                                                       \
    ENTRIES_##linkage(type, name, params, args)

#define WATCH(type, name, kind, params, args, failure)                                             \
    SLOW_PATH(type, name, params, args, result = STRAIGHT(name, args))                             \
    NO_FAST_PATH(type, name)                                                                       \
    ENTRIES_EXPORTED(type, name, params, args)

#define WATCH_VOID(name, params, args)                                                             \
    static NOINLINE void slow_##name(const void *caller, LIST params)                              \
    {                                                                                              \
        struct bracket bracket;                                                                    \
        bool watched =                                                                             \
            bracket_begin(&bracket, &api_rows[API_##name], caller, OBJECT(args), ANCHOR);          \
        STRAIGHT(name, args);                                                                      \
        if (watched)                                                                               \
            bracket_end(&bracket);                                                                 \
    }                                                                                              \
    static void CL_API_CALL tracking_##name params                                                 \
    {                                                                                              \
        slow_##name(CALLER, LIST args);                                                            \
    }                                                                                              \
    EXPORT void CL_API_CALL name params                                                            \
    {                                                                                              \
        if (PEEK(thread_detours) & DETOUR_LAYERED)                                                 \
            loader.name args;                                                                      \
        else                                                                                       \
            slow_##name(CALLER, LIST args);                                                        \
    }

#define FREQUENT(name, params, args, matters)                                                      \
    SLOW_PATH(cl_int, name, params, args, result = on_##name(self, LIST args))                     \
    INLINE bool fast_##name(unsigned detours, cl_int *result, const void *caller, LIST params)     \
    {                                                                                              \
        struct thread *self = thread_self;                                                         \
        if (!bracket_is_ready(self, detours) || !LIKELY(!(matters)))                               \
            return false;                                                                          \
        thread_note_call(self, &api_rows[API_##name], caller, OBJECT(args));                       \
        *result = real.name args;                                                                  \
        thread_note_return(self);                                                                  \
        return true;                                                                               \
    }                                                                                              \
    ENTRIES_EXPORTED(cl_int, name, params, args)

/* An export goes on through the loader, whether or not that has the library as a layer too. */
#define PASSED(name, params, args, matters)                                                        \
    SLOW_PATH(cl_int, name, params, args, result = on_##name(self, LIST args))                     \
    INLINE bool fast_##name(unsigned detours, cl_int *result, UNUSED const void *caller,           \
                            LIST params)                                                           \
    {                                                                                              \
        if (!LIKELY(!(matters)))                                                                   \
            return false;                                                                          \
        *result = (detours & DETOUR_LAYERED ? &loader : &real)->name args;                         \
        return true;                                                                               \
    }                                                                                              \
    ENTRIES_EXPORTED(cl_int, name, params, args)

#define USES(...)
#include "loader/api_table.h"

#define IF_EXPORTED(entry) .entry = entry,
#define IF_BY_ADDRESS(entry)
#define IF_UNWRAPPED(entry)

const union api exported_entries = {{
#define CALL(type, name, linkage, ...) IF_##linkage(name)
#include "loader/api_table.h"
}};

const union api tracking_entries = {{
#define CALL(type, name, ...) .name = tracking_##name,
#define USES(...)
#include "loader/api_table.h"
}};
