/* A driver that never finishes loading, and so keeps the dynamic linker's lock. */
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void load(void)
{
    puts("ready");
    for (;;)
        pause();
}
