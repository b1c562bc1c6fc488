/* The API table as data. */
#include "loader/api.h"

#define SLOT_EXPORTED DISPATCH_SLOT
#define SLOT_UNWRAPPED DISPATCH_SLOT
#define SLOT_BY_ADDRESS(name) DISPATCH_SLOTS

const struct api_row api_rows[API_CALLS] = {
#define CALL(type, name, linkage, kind, ...) {#name, linkage, KIND_##kind, SLOT_##linkage(name)},
#include "loader/api_table.h"
};

const struct api_row api_unknown = {"an unknown command", UNWRAPPED, KIND_COMMAND, DISPATCH_SLOTS};

enum api_call api_find(const char *name)
{
    for (enum api_call call = 0; call < API_CALLS; call++)
        if (api_rows[call].linkage != UNWRAPPED && strcmp(api_rows[call].name, name) == 0)
            return call;
    return API_CALLS;
}
