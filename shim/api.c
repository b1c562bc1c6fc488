/* The API table as data. */
#include "api.h"

#include <string.h>

const struct api_row api_rows[API_CALLS] = {
#define CALL(type, name, way, ...) {#name, way},
#include "api_table.h"
};

enum api_call api_find(const char *name)
{
    for (enum api_call call = 0; call < API_CALLS; call++)
        if (api_rows[call].way != UNWRAPPED && strcmp(api_rows[call].name, name) == 0)
            return call;
    return API_CALLS;
}
