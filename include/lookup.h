/* The dlsym hook. This header is read by the assembler too.
 *
 * dlsym finds the caller's scope, and the meaning of RTLD_NEXT, from its return address. So the
 * hook must jump to the real one and not call it. No C compiler promises that under every CFLAGS,
 * which is why trampoline.S exists. musl has no dlvsym to find the real dlsym with, and gets no
 * hook. */
#ifndef CLAUTOFLUSH_LOOKUP_H
#define CLAUTOFLUSH_LOOKUP_H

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
typedef void *(*dlsym_function)(void *handle, const char *name);

/* The function that the trampoline is to jump to with these arguments. */
dlsym_function lookup_route(void *handle, const char *name);
#endif

#endif
