/* Compiler and libc conveniences that every module shares. */
#ifndef CLAUTOFLUSH_OS_BASE_H
#define CLAUTOFLUSH_OS_BASE_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden"))) /* an extern that is read without the GOT */
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* A build with -DCLAUTOFLUSH_DEBUG checks what the comments claim. No other build ever aborts. */
#ifdef CLAUTOFLUSH_DEBUG
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)0)
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define POKE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

/* Raises a watermark that other threads may be raising too. Returns whether it rose. */
INLINE bool raise_to(_Atomic uint64_t *mark, uint64_t value)
{
    uint64_t now = PEEK(*mark);
    while (now < value)
        if (LIKELY(atomic_compare_exchange_weak(mark, &now, value)))
            return true;
    return false;
}

/* The enclosing block leaves errno as it found it. */
#define KEEP_ERRNO UNUSED __attribute__((cleanup(restore_errno))) const int kept_errno = errno

static inline void restore_errno(const int *kept)
{
    errno = *kept;
}

/* The thread cannot be cancelled in the enclosing block. No OpenCL call is a cancellation point by
 * contract, so the library must not make it one. */
#define NO_CANCELLATION                                                                            \
    UNUSED __attribute__((cleanup(restore_cancellation))) const int kept_cancellation =            \
        disable_cancellation()

static inline int disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* The part after the last slash. musl has only POSIX's basename, which may change its argument. */
static inline const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* For a loop that waits for something which sends no signal. It is a cancellation point. */
static inline void sleep_a_moment(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

#endif
