/* Notes each kernel's name as it is created, because a hang report cannot ask a stuck driver. */
#include "kernels/kernels.h"

#include <stdlib.h>

#include "os/lock.h"
#include "os/table.h"

/* A note stays until its key is used again, or until it is the oldest of this many in its table. */
#define MAX_NOTES 8192

struct note {
    const void *key;
    struct kernel_info info;
    struct arguments *arguments; /* of a kernel, with KERNEL_DIR; NULL until one is set */
    UT_hash_handle hh;
};

/* Tags and binaries, whose keys are odd, have a table of their own. Otherwise a program that makes
 * a new cl_kernel for each launch would push out the name of an earlier one that is stuck. */
static struct note **table_for(const void *key)
{
    static struct note *by_handle, *by_contents;
    return (uintptr_t)key & 1 ? &by_contents : &by_handle;
}

static struct note *lookup(const void *key)
{
    struct note *note;
    HASH_FIND_PTR(*table_for(key), &key, note);
    return note;
}

void kernels_describe(const void *key, struct kernel_info *info)
{
    const struct note *note = lookup(key);
    *info = note ? note->info : (struct kernel_info){0};
}

struct kernel_info kernels_recall(const void *key)
{
    struct kernel_info info;
    lock();
    kernels_describe(key, &info);
    unlock();
    return info;
}

void kernels_remember(const void *key, const struct kernel_info *info)
{
    KEEP_ERRNO;
    struct note **table = table_for(key);
    lock();
    struct note *note = lookup(key);
    if (!note && HASH_COUNT(*table) >= MAX_NOTES)
        note = *table;
    if (note) {
        HASH_DEL(*table, note);
        free(note->arguments);
    } else {
        note = malloc(sizeof *note);
    }
    if (note) {
        *note = (struct note){.key = key, .info = *info};
        HASH_ADD_PTR(*table, key, note);
        if (!HASH_ADDED(note))
            free(note);
    }
    unlock();
}

void kernels_set_argument(cl_kernel kernel, cl_uint index, struct argument argument)
{
    KEEP_ERRNO;
    lock();
    struct note *note = index < MAX_ARGUMENTS ? lookup(kernel) : NULL;
    if (note && (note->arguments || (note->arguments = calloc(1, sizeof *note->arguments)))) {
        note->arguments->at[index] = argument;
        if (note->arguments->count <= index)
            note->arguments->count = index + 1;
    }
    unlock();
}

void kernels_get_arguments(cl_kernel kernel, struct arguments *arguments)
{
    lock();
    const struct note *note = lookup(kernel);
    if (note && note->arguments)
        *arguments = *note->arguments;
    else
        memset(arguments, 0, sizeof *arguments);
    unlock();
}

/* The key is made odd, so that it cannot equal a handle. */
const void *kernels_binary_key(const unsigned char *binary, size_t size)
{
    return (const void *)(uintptr_t)(hash_bytes(HASH_START, binary, size) | 1);
}
