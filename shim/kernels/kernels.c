/* Notes each kernel's name as it is created, because a hang report cannot ask a stuck driver. */
#include "kernels/kernels.h"

#include <stdlib.h>

#include "os/lock.h"
#include "os/table.h"

/* A note stays until the driver reuses its handle, or until it is the oldest of this many. */
#define MAX_NOTES 8192
#define MAX_PASSED_OVER 64

struct note {
    const void *handle; /* a kernel, a program or a binary */
    struct kernel_info info;
    struct arguments *arguments; /* of a kernel, with KERNEL_DIR; NULL until one is set */
    UT_hash_handle hh;
};

static struct note *notes;

static struct note *lookup(const void *handle)
{
    struct note *note;
    HASH_FIND_PTR(notes, &handle, note);
    return note;
}

/* A tag or a binary, whose key is odd, stands for many handles. So the first few are passed over.
 */
static struct note *oldest_note(void)
{
    struct note *note = notes;
    for (unsigned passed = 0; (uintptr_t)note->handle & 1 && passed < MAX_PASSED_OVER; passed++)
        note = note->hh.next;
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
        note = oldest_note();
    if (note) {
        HASH_DEL(notes, note);
        free(note->arguments);
    } else {
        note = malloc(sizeof *note);
    }
    if (note) {
        *note = (struct note){.handle = handle, .info = *info};
        HASH_ADD_PTR(notes, handle, note);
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

/* Odd, so that it is no handle. */
const void *kernels_binary_key(const unsigned char *binary, size_t size)
{
    return (const void *)(uintptr_t)(hash_bytes(HASH_START, binary, size) | 1);
}

/* The latest kernels. One that another has displaced only makes for shorter runs. */
static struct tagged {
    _Atomic(cl_kernel) kernel;
    _Atomic uintptr_t tag;
} tagged[256];

static struct tagged *slot_of(cl_kernel kernel)
{
    return &tagged[hash_pointers(&kernel, sizeof kernel) % COUNT(tagged)];
}

void kernels_tag(cl_kernel kernel, uintptr_t tag)
{
    POKE(slot_of(kernel)->kernel, kernel);
    POKE(slot_of(kernel)->tag, tag);
}

uintptr_t kernels_tag_of(cl_kernel kernel)
{
    const struct tagged *slot = slot_of(kernel);
    return PEEK(slot->kernel) == kernel ? PEEK(slot->tag) : (uintptr_t)kernel;
}
