/* What a test program can learn about its own process. */
#ifndef SUPPORT_MEASURE_H
#define SUPPORT_MEASURE_H

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

static inline long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A number from /proc/self/status, such as "Threads:" or, in kB, "VmSize:". */
static inline long process_status(const char *label)
{
    long value = -1;
    FILE *file = fopen("/proc/self/status", "re");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            value = strtol(line + strlen(label), NULL, 10);
    if (file)
        fclose(file);
    return value;
}

/* What has been allocated and not freed, by any thread. */
static inline long heap_kb(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)((heap.uordblks + heap.hblkhd) >> 10);
}

static inline bool on_library_thread(void)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strstr(name, "clautoflush") == name;
}

#endif
