/* The library as a loader layer, named in OPENCL_LAYERS. */
#include <string.h>

#include "entry/entry.h"
#include "entry/life.h"
#include "loader/real.h"
#include "model/thread.h"

/* From cl_layer.h, which older headers lack in whole or in part. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_VERSION_100 = 100 };
EXPORT cl_int CL_API_CALL clGetLayerInfo(QUERY_PARAMS);
EXPORT cl_int CL_API_CALL clInitLayer(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                      const cl_icd_dispatch **);
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                                    const cl_icd_dispatch **, const cl_ulong *);
EXPORT cl_int CL_API_CALL clDeinitLayer(void);

/* The loader fills the slots that we leave NULL. */
static union {
    cl_icd_dispatch named;
    api_function slot[DISPATCH_SLOTS];
} table;

cl_int CL_API_CALL clGetLayerInfo(QUERY_PARAMS)
{
    static const cl_uint version = LAYER_VERSION_100;
    static const char name[] = "clautoflush";
    size_t needed = what == LAYER_NAME ? sizeof name : sizeof version;
    if ((what != LAYER_NAME && what != LAYER_API_VERSION) || (value && size < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, what == LAYER_NAME ? (const void *)name : &version, needed);
    if (size_out)
        *size_out = needed;
    return CL_SUCCESS;
}

/* This runs inside the loader's pthread_once, so it makes no OpenCL call. */
static cl_int init(const void *caller, cl_uint count, const cl_icd_dispatch *target,
                   cl_uint *count_out, const cl_icd_dispatch **table_out)
{
    KEEP_ERRNO;
    if (!target || !count_out || !table_out)
        return CL_INVALID_VALUE;
    if (count > DISPATCH_SLOTS)
        count = DISPATCH_SLOTS;
    if (!real_serves(caller))
        return CL_INVALID_OPERATION;
    module_pin(caller);

    /* A second loader in the process keeps the first one's table: either dispatches any handle. */
    bool first = !atomic_exchange(&real_by_layer, true);
    for (enum api_call call = 0; first && call < API_CALLS; call++) {
        size_t slot = api_rows[call].slot;
        api_function below = slot < count ? ((const api_function *)target)[slot] : NULL;
        if (below && !module_is_ours((const void *)below)) {
            real.slot[call] = below;
            table.slot[slot] = tracking_entries.slot[call];
        }
    }

    /* The exports stand aside, unless they lead to another loader, which may have no layers. */
    const void *bound = (const void *)loader.clFinish;
    if (!module_is_named_loader(bound) || !module_is_named_loader(caller) ||
        module_of(bound) == module_of(caller))
        thread_detours |= DETOUR_LAYERED;
    *count_out = count;
    *table_out = &table.named;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                               const cl_icd_dispatch **table_out)
{
    return init(__builtin_return_address(0), count, target, count_out, table_out);
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
                                             cl_uint *count_out, const cl_icd_dispatch **table_out,
                                             UNUSED const cl_ulong *properties)
{
    return init(__builtin_return_address(0), count, target, count_out, table_out);
}

/* The loader is pinned, so this means exit: it is about to unload the drivers. */
cl_int CL_API_CALL clDeinitLayer(void)
{
    life_before_exit();
    return CL_SUCCESS;
}
