/* The beginning and the end of a thread's record. */
#include <sys/syscall.h>
#include <unistd.h>

#include "calls/calls.h"

static pthread_key_t key;
static atomic_bool has_key;

static void thread_ends(UNUSED void *unused)
{
    if (thread_detours & DETOUR_OFF)
        return;
    if (thread_self != &thread_nobody)
        OBSERVE(thread_ends, (thread_self));
    lock();
    while (thread_self != &thread_nobody)
        thread_pop();
    if (syscall(SYS_gettid) == getpid())
        threads_lose_main();
    unlock();
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, thread_ends) == 0;
}

void thread_follow(void)
{
    KEEP_ERRNO;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (has_key)
        pthread_setspecific(key, &key);
}

struct thread *thread_enrol(void)
{
    lock();
    struct thread *self = thread_push();
    unlock();
    thread_follow();
    return self;
}
