#include "loader/scope.h"

#include "log/log.h"
#include "os/memory.h"
#include "os/table.h"

/* What the symbols mean to one calling module. */
struct scope {
    const void *module;
    _Atomic uintptr_t code_end;
    _Atomic uint64_t unloads;  /* after one more, another module may have that address */
    _Atomic uint64_t layout;   /* which this tells, without the dynamic linker's lock */
    atomic_bool has_no_opencl; /* of its own, so its ways are a guess */
    struct library *library;
    struct way ways[API_CALLS];
    struct scope *next;
};

const struct way *_Atomic scope_common_ways[API_CALLS];
static struct scope *_Atomic scopes; /* newest first */
static atomic_bool scopes_differ;
static const struct scope *_Atomic global_answers[API_CALLS]; /* a scope that has it from there */
static _Thread_local const struct scope *last_used;

/* A module begins with one of these, since they need no handle. */
static bool is_opening(enum api_call call)
{
    return call == API_clGetPlatformIDs || call == API_clGetDeviceIDs ||
           call == API_clCreateContextFromType || call == API_clGetExtensionFunctionAddress;
}

/* If another module has had some of its addresses since, the module needs a newer scope. */
static struct scope *newest_scope_of(const struct module *module)
{
    struct scope *scope = scopes;
    for (; scope && scope->module != module->id; scope = scope->next)
        if ((uintptr_t)scope->module < module->end && (uintptr_t)module->id < scope->code_end)
            return NULL;
    return scope;
}

/* Asking for the caller's module takes tens of microseconds in a process that has hundreds. */
static struct scope *newest_scope_around(const void *caller)
{
    struct scope *scope = scopes;
    while (scope && (caller < scope->module || (uintptr_t)caller >= scope->code_end))
        scope = scope->next;
    return scope;
}

/* Later preloads are in the global scope, so they keep their place. The dynamic linker would not
 * unload a module that a symbol is bound to, so neither may it now. */
static void fill_from_global_scope(union api *api)
{
    for (enum api_call call = 0; call < API_CALLS; call++)
        if (api_rows[call].linkage != BY_ADDRESS)
            api->slot[call] = (api_function)real_dlsym(RTLD_NEXT, api_rows[call].name);
    dlerror();
    api_pin(api);
}

/* A caller may lack the function itself: it has been given our address, or it shares the scope of
 * the module that opened it, or a tail call has hidden the true caller. */
static void fill_from_elsewhere(union api *api, enum api_call call)
{
    const struct scope *likeliest = last_used ? last_used : scopes;
    const void *function = likeliest ? (const void *)likeliest->library->api.slot[call] : NULL;
    api_fill(api, module_of(function) ? function : module_find_api());
}

/* An opening call that the global scope does not answer is how we learn of a new scope. */
static void share(const struct scope *scope, const union api *global)
{
    for (enum api_call call = 0; call < API_CALLS; call++) {
        if (global->slot[call])
            global_answers[call] = scope;
        bool common = global->slot[call] || (scope->ways[call].function && !is_opening(call));
        scope_common_ways[call] = common && !scopes_differ ? &scope->ways[call] : NULL;
    }
}

static struct scope *keep_scope(const struct module *module, struct library *library)
{
    struct scope *scope = newest_scope_of(module);
    if (scope && scope->library == library)
        return scope;
    if (!(scope = allocate_lasting(sizeof *scope)))
        return NULL;
    *scope = (struct scope){module->id, module->end, .library = library, .next = scopes};
    for (enum api_call call = 0; call < API_CALLS; call++)
        scope->ways[call] = (struct way){library->api.slot[call], library};
    while (!atomic_compare_exchange_weak(&scopes, &scope->next, scope))
        ;
    if (scope->next && scope->next->library != library)
        scopes_differ = true;
    return scope;
}

static uint64_t hash_module(uint64_t hash, const void *address)
{
    struct module module;
    module_find(address, &module);
    hash = hash_bytes(hash, &module.id, sizeof module.id);
    return hash_bytes(hash, module.path, strlen(module.path));
}

/* Stands for the files that now lie at the scope's addresses. */
static uint64_t layout_of(const struct scope *scope)
{
    uint64_t hash = hash_module(HASH_START, scope->module);
    for (enum api_call call = 0; call < API_CALLS; call++)
        hash = hash_module(hash, (const void *)scope->ways[call].function);
    return hash;
}

static bool is_still_loaded(struct scope *scope)
{
    uint64_t unloads = modules_unloaded();
    if (scope->unloads != unloads && scope->layout != layout_of(scope))
        return false;
    scope->unloads = unloads;
    return true;
}

static const struct scope *look_up_scope(const void *caller, enum api_call call)
{
    struct module module;
    module_find(caller, &module);
    union api global = {0};
    fill_from_global_scope(&global);
    union api api = global;
    api_fill(&api, module.id);
    bool has_no_opencl = !api.clGetPlatformIDs;
    if (!api.slot[call])
        fill_from_elsewhere(&api, call);
    struct library *library = api.slot[call] ? library_keep(&api, BY_SYMBOL) : NULL;
    struct scope *scope = library ? keep_scope(&module, library) : NULL;
    if (!scope)
        return NULL;
    scope->code_end = module.end;
    scope->layout = layout_of(scope);
    scope->unloads = modules_unloaded();
    scope->has_no_opencl = has_no_opencl;
    share(scope, &global);
    if (scopes_differ) /* which another thread may have found meanwhile */
        share(scope, &global);
    return scope;
}

static const struct scope *find_scope(const void *caller, enum api_call call)
{
    struct scope *scope = is_opening(call) ? NULL : newest_scope_around(caller);
    if (!scope) {
        struct module module;
        module_find(caller, &module);
        scope = newest_scope_of(&module);
    }
    if (!scope || !scope->ways[call].function)
        return is_opening(call) ? NULL : global_answers[call];
    return !is_opening(call) || is_still_loaded(scope) ? scope : NULL;
}

/* A host sees its plug-ins' tail calls as its own. They go where the thread's last call went. */
static const struct scope *true_scope(const struct scope *scope, enum api_call call)
{
    bool follows = scope->has_no_opencl && !is_opening(call) && last_used &&
                   module_of((const void *)last_used->ways[call].function);
    return follows ? last_used : scope;
}

const struct way *scope_find_way(enum api_call call, const void *caller)
{
    KEEP_ERRNO;
    const struct scope *scope = find_scope(caller, call);
    if (!scope)
        scope = look_up_scope(caller, call);
    if (scope)
        return &(last_used = true_scope(scope, call))->ways[call];
    options_load();
    if (call != API_clGetPlatformIDs) /* which is how programs look for OpenCL */
        log_warn_once("%s was called, but no loaded OpenCL library provides it",
                      api_rows[call].name);
    return NULL;
}

api_function scope_behind_dispatch(enum api_call call, const void *handle)
{
    const api_function *table = handle ? *(const api_function *const *)handle : NULL;
    if (api_rows[call].slot >= DISPATCH_SLOTS || !table || !module_of(table) ||
        !module_is_ours((const void *)table[api_rows[call].slot]))
        return NULL;
    const struct way *common = scope_common_ways[call];
    if (common && module_of((const void *)common->function) == module_of(table))
        return common->function;
    KEEP_ERRNO;
    return (api_function)module_symbol(table, api_rows[call].name);
}
