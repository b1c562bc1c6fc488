/* The kernels that the simulated driver knows by name, as source for real drivers.
 * Launch them in one dimension. `fold` gives another result in any other order. */
#ifndef SIM_KERNELS_H
#define SIM_KERNELS_H

#include <stdint.h>

#define SIM_KERNELS                                                                                \
    "kernel void add(global uint *to, uint k)\n"                                                   \
    "{\n"                                                                                          \
    "    to[get_global_id(0)] += k;\n"                                                             \
    "}\n"                                                                                          \
    "kernel void fold(global uint *to, global const uint *from, uint k)\n"                         \
    "{\n"                                                                                          \
    "    size_t i = get_global_id(0);\n"                                                           \
    "    to[i] = to[i] * 31 + from[i] + k;\n"                                                      \
    "}\n"

static inline uint32_t sim_fold(uint32_t to, uint32_t from, uint32_t k)
{
    return to * 31 + from + k;
}

#endif
