/* A library that uses OpenCL in its constructor, which runs before that of a preload. */
#define CL(name) name
#include "forget.h"

__attribute__((constructor)) static void before_main(void)
{
    forget();
}
