/* Finds the C library's dlsym behind our own. This header is read by the assembler too.
 * musl has no dlvsym to find it with, so there the library does not export a dlsym. */
#ifndef CLAUTOFLUSH_OS_DLSYM_H
#define CLAUTOFLUSH_OS_DLSYM_H

#include <features.h>

/* The oldest version of dlsym on each architecture that has a trampoline. */
#ifdef __GLIBC__
#if defined __x86_64__ && defined __LP64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#elif defined __i386__
#define DLSYM_VERSION "GLIBC_2.0"
#elif defined __aarch64__
#define DLSYM_VERSION "GLIBC_2.17"
#elif defined __arm__
#define DLSYM_VERSION "GLIBC_2.4"
#endif
#endif

#ifndef __ASSEMBLER__
/* Sanitizers and allocators call dlsym before they are ready to be called themselves. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined"), no_instrument_function))

typedef void *(*dlsym_function)(void *handle, const char *name);

dlsym_function libc_dlsym(void);
#endif

#endif
