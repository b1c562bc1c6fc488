/* Each call's pass through the library, expanded from the API table: its bracket, and inside that
 * its meaning. */
#include "calls/enqueue.h"
#include "entry/bracket.h"
#include "entry/entry.h"

#define FIRST(...) FIRST_OF(__VA_ARGS__, )
#define FIRST_OF(first, ...) first
#define OBJECT(args) _Generic(FIRST args, cl_uint : NULL, default : FIRST args)
#define PASS_PARAMS(params) (LIST params, const struct way *way, const void *caller)

#define ENTER(name, args, anchor)                                                                  \
    bracket_enter(self, &api_rows[API_##name], way, caller, OBJECT(args), anchor)

/* The commonest calls seldom block, and save the frame pointer that an anchor would take. */
#define NO_ANCHOR ((struct anchor){0})

/* `result` is "result =", or nothing for a call that has none. `meaning` needs `self`. */
#define DETOUR(result, name, args, failure, meaning)                                               \
    struct detour_state state;                                                                     \
    state.passage = (struct passage){&api_rows[API_##name], OBJECT(args)};                         \
    state.way = way;                                                                               \
    state.caller = caller;                                                                         \
    bracket_detour(&state, ANCHOR);                                                                \
    struct thread *self = state.self;                                                              \
    if (self)                                                                                      \
        result meaning;                                                                            \
    else if (state.straight)                                                                       \
        result((name##_function)state.straight) args;                                              \
    else                                                                                           \
        result failure;                                                                            \
    bracket_close(&state)

#define DEFINE_DETOUR(type, name, params, args, failure, meaning)                                  \
    static NOINLINE type detour_##name PASS_PARAMS(params)                                         \
    {                                                                                              \
        type result;                                                                               \
        DETOUR(result =, name, args, failure, meaning);                                            \
        return result;                                                                             \
    }

#define DEFINE_PASS(type, name, params, args, failure, anchor, meaning)                            \
    DEFINE_DETOUR(type, name, params, args, failure, meaning)                                      \
    type pass_##name PASS_PARAMS(params)                                                           \
    {                                                                                              \
        struct thread *self = thread_self;                                                         \
        if (!bracket_is_ready(self, way))                                                          \
            return detour_##name(LIST args, way, caller);                                          \
        ENTER(name, args, anchor);                                                                 \
        type result = meaning;                                                                     \
        bracket_leave(self);                                                                       \
        return result;                                                                             \
    }

#define CALL(type, name, linkage, kind, params, args, failure)                                     \
    DEFINE_PASS(type, name, params, args, failure, ANCHOR, on_##name(self, LIST args))

#define WATCHED(name, args)                                                                        \
    (observed_calls.name ? observed_calls.name(self, LIST args) : BELOW(self, name) args)

#define WATCH(type, name, linkage, kind, params, args, failure)                                    \
    DEFINE_PASS(type, name, params, args, failure, ANCHOR, WATCHED(name, args))

#define WATCH_VOID(name, params, args)                                                             \
    void pass_##name PASS_PARAMS(params)                                                           \
    {                                                                                              \
        DETOUR(, name, args, (void)0, WATCHED(name, args));                                        \
    }

#define FREQUENT(name, params, args, matters)                                                      \
    DEFINE_PASS(cl_int, name, params, args, CL_INVALID_OPERATION, NO_ANCHOR,                       \
                LIKELY(!(matters)) ? BELOW(self, name) args : on_##name(self, LIST args))

#define PASSED(name, params, args)                                                                 \
    DEFINE_DETOUR(cl_int, name, params, args, CL_INVALID_OPERATION, WATCHED(name, args))           \
    cl_int pass_##name PASS_PARAMS(params)                                                         \
    {                                                                                              \
        if (LIKELY(way && !(PEEK(thread_detours) | (uintptr_t)observed_calls.name)))               \
            return WAY_TO(way, name) args;                                                         \
        return detour_##name(LIST args, way, caller);                                              \
    }

#define DESCRIBE(name, call_kind, where, ...)                                                      \
    {                                                                                              \
        .call = API_##name, .kind = KIND_##call_kind, .site = where, .handle = queue,              \
        .wait_count = wait_count, .wait_list = wait_list, .event = &event, __VA_ARGS__             \
    }

#define COMMAND_ROW(name, linkage, kind, params, args, ...)                                        \
    static cl_int enqueue_##name(struct thread *self, LIST params)                                 \
    {                                                                                              \
        struct enqueue enqueue = DESCRIBE(name, kind, PEEK(self->caller), __VA_ARGS__);            \
        struct enqueue_state state;                                                                \
        enqueue_begin(self, &enqueue, &state);                                                     \
        cl_int result = BELOW(self, name) args;                                                    \
        enqueue_end(&enqueue, &state, result);                                                     \
        return result;                                                                             \
    }                                                                                              \
    DEFINE_DETOUR(cl_int, name, params, args, CL_INVALID_OPERATION,                                \
                  enqueue_##name(self, LIST args))                                                 \
    cl_int pass_##name PASS_PARAMS(params)                                                         \
    {                                                                                              \
        const struct enqueue enqueue = DESCRIBE(name, kind, caller, __VA_ARGS__);                  \
        struct thread *self = thread_self;                                                         \
        struct queue *record;                                                                      \
        if (!bracket_is_ready(self, way) || !(record = enqueue_plain_queue(self, &enqueue)))       \
            return detour_##name(LIST args, way, caller);                                          \
        ENTER(name, args, NO_ANCHOR);                                                              \
        const struct launch launch = enqueue_launch(&enqueue);                                     \
        position before = PEEK(record->count.enqueued);                                            \
        cl_int result = WAY_TO(way, name) args;                                                    \
        if (LIKELY(result == CL_SUCCESS))                                                          \
            enqueue_end_plain(self, record, &enqueue, &launch, before);                            \
        bracket_leave(self);                                                                       \
        return result;                                                                             \
    }

#define MAP_ROW(name, params, args)                                                                \
    static void *enqueue_##name(struct thread *self, LIST params)                                  \
    {                                                                                              \
        struct enqueue enqueue = DESCRIBE(name, MAPS, PEEK(self->caller), .blocking = &blocking);  \
        struct enqueue_state state;                                                                \
        cl_int own_error = CL_SUCCESS;                                                             \
        error = error ? error : &own_error;                                                        \
        enqueue_begin(self, &enqueue, &state);                                                     \
        void *result = BELOW(self, name) args;                                                     \
        enqueue_end(&enqueue, &state, result ? CL_SUCCESS : *error);                               \
        return result;                                                                             \
    }                                                                                              \
    DEFINE_PASS(void *, name, params, args, NO_OBJECT, ANCHOR, enqueue_##name(self, LIST args))

#define MAP(name, params, args)                                                                    \
    MAP_ROW(name, (cl_command_queue queue, LIST params, WAIT_PARAMS, cl_int * error),              \
            (queue, LIST args, WAIT_ARGS, error))

#define USES(...)
#include "loader/api_table.h"
