#include "os/memory.h"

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

void *allocate_lasting(size_t size)
{
    static max_align_t reserve[(64 << 10) / sizeof(max_align_t)];
    static atomic_size_t used;
    void *memory = allocate(size);
    if (memory || used > COUNT(reserve))
        return memory;
    size_t count = size / sizeof *reserve + 1, at = atomic_fetch_add(&used, count);
    return at + count <= COUNT(reserve) ? &reserve[at] : NULL;
}

void deallocate(void *memory)
{
    KEEP_ERRNO;
    free(memory);
}
