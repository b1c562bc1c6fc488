/* C cannot make a function at run time, so each call has a few spare entries, each with a way that
 * is filled in when it is given out. */
#include "entry/entry.h"

#include "loader/scope.h"
#include "log/log.h"

#define EACH_SPARE(X, ...)                                                                         \
    X(0, __VA_ARGS__)                                                                              \
    X(1, __VA_ARGS__)                                                                              \
    X(2, __VA_ARGS__)                                                                              \
    X(3, __VA_ARGS__)                                                                              \
    X(4, __VA_ARGS__)                                                                              \
    X(5, __VA_ARGS__)                                                                              \
    X(6, __VA_ARGS__)                                                                              \
    X(7, __VA_ARGS__)
#define SPARES 8

static struct way ways[API_CALLS][SPARES];

#define ENTRY(declaration, give, name, args, way)                                                  \
    declaration                                                                                    \
    {                                                                                              \
        give pass_##name(LIST args, way, CALLER);                                                  \
    }
#define SPARE(n, give, type, name, params, args)                                                   \
    ENTRY(static type CL_API_CALL spare##n##_##name params, give, name, args, &ways[API_##name][n])
#define ENTRIES_BY_ADDRESS(...) EACH_SPARE(SPARE, __VA_ARGS__)
#define ENTRIES_EXPORTED(give, type, name, params, args)                                           \
    ENTRIES_BY_ADDRESS(give, type, name, params, args)                                             \
    ENTRY(EXPORT type CL_API_CALL name params, give, name, args, scope_common_ways[API_##name])

#define CALL(type, name, linkage, kind, params, args, ...)                                         \
    ENTRIES_##linkage(return, type, name, params, args)
#define WATCH_VOID(name, params, args) ENTRIES_EXPORTED(, void, name, params, args)
#define USES(...)
#include "loader/api_table.h"

#define NAME_SPARE(n, name) (api_function) spare##n##_##name,
static const api_function spares[API_CALLS][SPARES] = {
#define CALL(type, name, ...) [API_##name] = {EACH_SPARE(NAME_SPARE, name)},
#define USES(...)
#include "loader/api_table.h"
};

/* An entry that leads into a module which has been unloaded can no longer be called. */
static bool take(struct way *way, api_function function, bool if_unloaded)
{
    api_function present = way->function;
    bool is_free = !present || (if_unloaded && !module_of((const void *)present));
    if (is_free && atomic_compare_exchange_strong(&way->function, &present, function))
        return true;
    return present == function;
}

void *entry_to(enum api_call call, api_function function, struct library *library)
{
    for (unsigned turn = 0; turn < 2 * SPARES; turn++) {
        struct way *way = &ways[call][turn % SPARES];
        if (take(way, function, turn >= SPARES)) {
            way->library = library;
            return (void *)spares[call][turn % SPARES];
        }
    }
    log_warn_once("%s is not covered: the program uses more than %d OpenCL libraries",
                  module_name((const void *)function), SPARES);
    return (void *)function;
}
