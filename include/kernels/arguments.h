/* The values of a kernel's arguments, as far as they may be integers. */
#ifndef CLAUTOFLUSH_KERNELS_ARGUMENTS_H
#define CLAUTOFLUSH_KERNELS_ARGUMENTS_H

#include <stddef.h>
#include <stdint.h>

/* Later arguments stay unknown. */
#define MAX_ARGUMENTS 64

/* The library knows no types, so a float is noted too. It has no padding, and may be hashed. */
struct argument {
    uint64_t size; /* 0 if the value is not known */
    union {
        int64_t number;  /* of up to 8 bytes, with its sign */
        int32_t four[4]; /* of 16 bytes */
    };
};

struct arguments {
    uint64_t count;
    struct argument at[MAX_ARGUMENTS];
};

/* From what clSetKernelArg has taken. Call it unlocked. */
struct argument argument_read(size_t size, const void *value);

#endif
