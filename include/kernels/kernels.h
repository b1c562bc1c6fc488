/* Names and sources of kernels, for reports and for the kernel checker.
 * Call these unlocked, unless they say otherwise. */
#ifndef CLAUTOFLUSH_KERNELS_KERNELS_H
#define CLAUTOFLUSH_KERNELS_KERNELS_H

#include "kernels/arguments.h"
#include "model/command.h"

/* What KERNEL_DIR holds of a program. */
struct saved {
    enum { NOT_SAVED, SAVED_SOURCE, SAVED_NO_SOURCE, SAVED_IN_PARTS } kind;
    uint64_t id;
};

#define SAVED_ID "%016llx"

struct kernel_info {
    char name[128]; /* empty if it is not known */
    struct saved saved;
    bool from_binary; /* which this process compiled from that source */
};

/* With the lock held. The handle is a kernel's or a program's. */
void kernels_describe(const void *handle, struct kernel_info *info);

struct kernel_info kernels_recall(const void *handle);
void kernels_remember(const void *handle, const struct kernel_info *info);

/* Kernels with the same tag are one kernel, created several times. These need no lock. A kernel
 * whose tag is not known is its own. */
void kernels_tag(cl_kernel kernel, uintptr_t tag);
uintptr_t kernels_tag_of(cl_kernel kernel);

/* A key for those two that stands for a program's binary. */
const void *kernels_binary_key(const unsigned char *binary, size_t size);

/* A kernel has no arguments until they are set, and kernels_remember() clears them. */
void kernels_set_argument(cl_kernel kernel, cl_uint index, struct argument argument);
void kernels_get_arguments(cl_kernel kernel, struct arguments *arguments);

/* With KERNEL_DIR: records a launch that is about to be made. */
void kernel_launching(const struct launch *launch);

/* clGetProgramInfo, in the library that the present call leads to. */
cl_int kernels_ask_program(cl_program program, QUERY_PARAMS);

/* Writes a program that is about to be built to KERNEL_DIR. */
struct saved kernel_dir_save(cl_program program, const char *flags, cl_uint header_count,
                             const cl_program *headers, const char **header_names);

#endif
