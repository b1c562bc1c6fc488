/* The lock and the memory behind the records. */
#include "records.h"

#include <stdlib.h>

#define EXIT_PATIENCE_S 2

pthread_mutex_t records_mutex = PTHREAD_MUTEX_INITIALIZER;
atomic_bool records_starved;

bool records_lock_at_exit(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    return pthread_mutex_timedlock(&records_mutex, &deadline) == 0;
}

void records_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool records_wait(pthread_cond_t *condition, uint64_t deadline_ms)
{
    struct timespec deadline = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000};
    int cancel; /* a thread cancelled here would die holding the lock */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    int error = pthread_cond_timedwait(condition, &records_mutex, &deadline);
    pthread_setcancelstate(cancel, NULL);
    return error == 0;
}

void *records_allocate(size_t size)
{
    KEEP_ERRNO;
    void *memory = malloc(size); /* calloc would bypass glibc's per-thread cache */
    if (!memory)
        records_starved = true;
    return memory;
}
