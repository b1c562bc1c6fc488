/* The file ID.launches in KERNEL_DIR, which docs/lint.md describes. Call this unlocked.
 *
 * Each record is appended by one write, so processes can share the file without a lock, and a kill
 * can harm no record but its own. Two that add the same record at once may both write it. */
#ifndef CLAUTOFLUSH_KERNELS_LAUNCH_FILE_H
#define CLAUTOFLUSH_KERNELS_LAUNCH_FILE_H

#include "kernels/kernels.h"

/* This stands for a size that the driver chooses, or in which the merged launches differ. */
#define ANY_SIZE UINT64_MAX

/* It has no padding, and may be hashed. */
struct launch_record {
    struct launch_sizes {
        uint64_t dims; /* 0 if nothing is known */
        uint64_t global[3], local[3], offset[3];
    } sizes;
    struct arguments arguments;
};

/* Adds a record unless it is there. Returns false, having written nothing, if the kernel has
 * `limit` records already. `left_out` marks one that stands for many launches. */
bool launch_file_add(const struct kernel_info *kernel, const struct launch_record *record,
                     bool left_out, unsigned limit);

#endif
