/* Names and sources of kernels, for reports. */
#ifndef CLAUTOFLUSH_KERNELS_H
#define CLAUTOFLUSH_KERNELS_H

#include "api.h"

/* What KERNEL_DIR holds of a program. */
struct saved {
    enum { NOT_SAVED, SAVED_SOURCE, SAVED_NO_SOURCE, SAVED_IN_PARTS } kind;
    uint64_t id;
};

#define SAVED_ID "%016llx"

struct kernel_info {
    char name[128]; /* empty if it is not known */
    struct saved saved;
};

/* With the records locked. */
void kernels_describe(cl_kernel kernel, struct kernel_info *info);

/* Unlocked: writes a program that is about to be built to KERNEL_DIR. */
struct saved kernel_dir_save(cl_program program, const char *flags, cl_uint header_count,
                             const cl_program *headers, const char **header_names);

#endif
