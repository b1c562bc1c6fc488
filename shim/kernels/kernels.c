/* Notes each kernel's name as it is created, because a hang report cannot ask a stuck driver. */
#include "kernels/kernels.h"

#include <stdlib.h>

#include "base/lock.h"
#include "base/table.h"

/* A note stays until the driver reuses its handle, or until it is the oldest of this many. */
#define MAX_NOTES 8192

struct note {
    const void *handle; /* a kernel, a program or a binary */
    struct kernel_info info;
    UT_hash_handle hh;
};

static struct note *notes;

static struct note *lookup(const void *handle)
{
    struct note *note;
    HASH_FIND_PTR(notes, &handle, note);
    return note;
}

void kernels_describe(const void *handle, struct kernel_info *info)
{
    const struct note *note = lookup(handle);
    *info = note ? note->info : (struct kernel_info){0};
}

struct kernel_info kernels_recall(const void *handle)
{
    struct kernel_info info;
    lock();
    kernels_describe(handle, &info);
    unlock();
    return info;
}

void kernels_remember(const void *handle, const struct kernel_info *info)
{
    KEEP_ERRNO;
    lock();
    struct note *note = lookup(handle);
    if (!note && HASH_COUNT(notes) >= MAX_NOTES)
        note = notes;
    if (note)
        HASH_DEL(notes, note);
    else
        note = malloc(sizeof *note);
    if (note) {
        *note = (struct note){.handle = handle, .info = *info};
        HASH_ADD_PTR(notes, handle, note);
        if (!HASH_ADDED(note))
            free(note);
    }
    unlock();
}

/* Odd, so that it is no handle. */
const void *kernels_binary_key(const unsigned char *binary, size_t size)
{
    return (const void *)(uintptr_t)(hash_bytes(HASH_START, binary, size) | 1);
}

void kernel_launching(UNUSED cl_kernel kernel, UNUSED const struct range *range)
{
}
