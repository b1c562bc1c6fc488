#include "base/memory.h"

#include <stdlib.h>

atomic_bool out_of_memory;

void *allocate(size_t size)
{
    KEEP_ERRNO;
    void *memory = malloc(size); /* calloc would bypass glibc's per-thread cache */
    if (!memory)
        out_of_memory = true;
    return memory;
}

void deallocate(void *memory)
{
    KEEP_ERRNO;
    free(memory);
}
