/* Another preload that hooks dlsym, as overlays do. It needs its tail call, and so -O2. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "../../include/os/dlsym.h"

void *dlsym(void *handle, const char *name)
{
    static dlsym_function next;
    if (!next)
        next = ((dlsym_function)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION))(RTLD_NEXT, "dlsym");
    if (strcmp(name, "hooked") == 0)
        return (void *)puts;
    return next(handle, name);
}
