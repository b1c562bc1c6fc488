/* The library as a loader layer, named in OPENCL_LAYERS. */
#include <string.h>

#include "entry/entry.h"
#include "entry/life.h"
#include "flush/pause.h"
#include "loader/library.h"
#include "log/options.h"
#include "os/memory.h"

/* From cl_layer.h, which older headers lack in whole or in part. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_VERSION_100 = 100 };
EXPORT cl_int CL_API_CALL clGetLayerInfo(QUERY_PARAMS);
EXPORT cl_int CL_API_CALL clInitLayer(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                      const cl_icd_dispatch **);
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                                    const cl_icd_dispatch **, const cl_ulong *);
EXPORT cl_int CL_API_CALL clDeinitLayer(void);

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
    union api api = {0};
    for (enum api_call call = 0; call < API_CALLS; call++)
        if (api_rows[call].slot < count)
            api.slot[call] = ((const api_function *)target)[api_rows[call].slot];
    struct library *library = library_keep(&api, BY_LAYER);
    api_function *table = library ? allocate_lasting(sizeof(cl_icd_dispatch)) : NULL;
    if (!table)
        return CL_OUT_OF_HOST_MEMORY;

    /* Each loader has a table of its own, and fills the slots that we leave NULL. */
    memset(table, 0, sizeof(cl_icd_dispatch));
    options_load();
    for (enum api_call call = 0; call < API_CALLS && options.mode != MODE_OFF; call++)
        if (api.slot[call] && api_rows[call].linkage == EXPORTED &&
            !module_is_ours((const void *)api.slot[call]))
            table[api_rows[call].slot] = (api_function)entry_to(call, api.slot[call], library);
    library->loader = caller;
    *count_out = count;
    *table_out = (const cl_icd_dispatch *)table;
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

/* A loader that has shown a platform is pinned, so from that one this means exit: it is about to
 * unload the drivers. Any other may only have been closed. */
cl_int CL_API_CALL clDeinitLayer(void)
{
    if (options.mode == MODE_OFF || library_is_unpinned_loader(CALLER))
        return CL_SUCCESS;
    life_before_exit();
    flush_stop();
    return CL_SUCCESS;
}
