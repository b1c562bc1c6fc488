#include "kernels/arguments.h"

#include <sys/mman.h>
#include <unistd.h>

#include "os/base.h"

/* A buffer's handle would make every launch look new, and is of no use to the checker. Handles are
 * addresses, and an integer that happens to be one is merely left unknown. */
static bool is_address(uintptr_t value)
{
    KEEP_ERRNO;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    return value >= page && value % sizeof(void *) == 0 &&
           mincore((void *)(value - value % page), 1, &(unsigned char){0}) == 0;
}

struct argument argument_read(size_t size, const void *value)
{
    union {
        int8_t one;
        int16_t two;
        int32_t four;
        int64_t eight;
    } given;
    struct argument argument = {.four = {0}};
    if (value && size == sizeof argument.four) {
        memcpy(argument.four, value, size);
    } else if (value && (size == 1 || size == 2 || size == 4 || size == 8)) {
        memcpy(&given, value, size);
        int64_t number = size == 1   ? given.one
                         : size == 2 ? given.two
                         : size == 4 ? given.four
                                     : given.eight;
        if (size == sizeof(void *) && is_address((uintptr_t)number))
            return argument;
        argument.number = number;
    } else {
        return argument;
    }
    argument.size = size;
    return argument;
}
