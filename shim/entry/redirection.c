/* Watches for a dup2 onto stderr, which nothing else tells from a close and an unrelated open. */
#include <unistd.h>

#include "log/log.h"
#include "os/module.h"

static int (*_Atomic next_dup2)(int, int);
static int (*_Atomic next_dup3)(int, int, int);

/* Early, since programs call these where dlsym is not safe: in a signal handler, or after vfork. */
__attribute__((constructor)) static void bind_next(void)
{
    KEEP_ERRNO;
    next_dup2 = (int (*)(int, int))real_dlsym(RTLD_NEXT, "dup2");
    next_dup3 = (int (*)(int, int, int))real_dlsym(RTLD_NEXT, "dup3");
}

static int noted(int descriptor, int from)
{
    if (descriptor == STDERR_FILENO && from != STDERR_FILENO)
        stderr_redirected();
    return descriptor;
}

EXPORT int dup2(int from, int to)
{
    if (!next_dup2)
        bind_next();
    return noted(next_dup2(from, to), from);
}

EXPORT int dup3(int from, int to, int flags)
{
    if (!next_dup3)
        bind_next();
    return noted(next_dup3(from, to, flags), from);
}
