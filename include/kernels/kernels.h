/* Names and sources of kernels, for reports and for the kernel checker.
 * Call these unlocked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_KERNELS_KERNELS_H
#define CLAUTOFLUSH_KERNELS_KERNELS_H

#include <limits.h>

#include "kernels/arguments.h"
#include "kernels/tags.h"
#include "model/need.h"

/* What KERNEL_DIR holds of a program. */
struct saved {
    enum { NOT_SAVED, SAVED_SOURCE, SAVED_NO_SOURCE, SAVED_IN_PARTS } kind;
    uint64_t id;
};

#define SAVED_ID "%016llx"

struct kernel_info {
    char name[128]; /* empty if it is not known */
    struct saved saved;
    bool from_binary; /* It was loaded from a binary that this process compiled from the source. */
};

/* With the lock held. The key is a kernel, a program, a tag or a binary's key. */
void kernels_describe(const void *key, struct kernel_info *info);

/* These read and write what is known under such a key. */
struct kernel_info kernels_recall(const void *key);
void kernels_remember(const void *key, const struct kernel_info *info);

/* A key for a program's binary, made from its contents. */
const void *kernels_binary_key(const unsigned char *binary, size_t size);

/* A kernel has no arguments until they are set, and kernels_remember() clears them. */
void kernels_set_argument(cl_kernel kernel, cl_uint index, struct argument argument);
void kernels_get_arguments(cl_kernel kernel, struct arguments *arguments);

/* With KERNEL_DIR: records a launch that is about to be made. */
void kernel_launching(const struct launch *launch);

/* With KERNEL_DIR in serial mode: the hooks `launching`, `wait_failed` and `launch_returns`. */
void running_begin(const struct launch *launch);
void running_fails(struct thread *self, cl_int error);
void running_end(const struct need *ended);

/* clGetProgramInfo, in the library that the present call leads to. */
cl_int kernels_ask_program(cl_program program, QUERY_PARAMS);

/* Writes a program that is about to be built to KERNEL_DIR. */
struct saved kernel_dir_save(cl_program program, const char *flags, cl_uint header_count,
                             const cl_program *headers, const char **header_names);

/* Writes a file of KERNEL_DIR whole, or warns. */
void kernel_dir_write(char *path, const char *text);

/* What to give the kernel checker. Returns false if KERNEL_DIR has no source for the kernel. */
bool saved_source_path(char path[PATH_MAX], const struct saved *saved);

#endif
