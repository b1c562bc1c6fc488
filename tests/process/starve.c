/* A preload that refuses memory or threads to the library, and to nobody else. What libc allocates
 * on the library's behalf counts as the library's. Each refusal prints "starve: refused" on stderr.
 *
 *   STARVE_FROM=N, STARVE_TO=N   the allocations to fail, counting from 1; by default to the end
 *   STARVE_THREADS=1             fails pthread_create */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static struct code {
    const char *name;
    uintptr_t start, size;
} library = {.name = "/libclautoflush.so"}, libc = {.name = "/libc.so"};

static long from, to;
static atomic_long allocations;

static bool holds(const struct code *code, const void *address)
{
    return (uintptr_t)address - code->start < code->size;
}

static int locate(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct code *code = data;
    for (int i = 0; strstr(module->dlpi_name, code->name) && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            code->start = module->dlpi_addr + segment->p_vaddr;
            code->size = segment->p_memsz;
        }
    }
    return 0;
}

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : LONG_MAX;
}

__attribute__((constructor)) static void load(void)
{
    void *frame;
    backtrace(&frame, 1); /* the first call loads the unwinder, which allocates */
    from = setting("STARVE_FROM");
    to = setting("STARVE_TO");
    dl_iterate_phdr(locate, &library);
    dl_iterate_phdr(locate, &libc);
}

static bool is_for_library(const void *caller)
{
    if (!holds(&libc, caller))
        return holds(&library, caller);
    void *frames[24];
    int count = backtrace(frames, 24), at = 0;
    while (at < count && frames[at] != caller)
        at++;
    while (at < count && holds(&libc, frames[at]))
        at++;
    return at < count && holds(&library, frames[at]);
}

static void announce(void)
{
    static const char line[] = "starve: refused\n";
    if (write(STDERR_FILENO, line, sizeof line - 1) < 0)
        abort();
}

static bool refuses(const void *caller)
{
    long number = is_for_library(caller) ? ++allocations : 0;
    if (!number || number < from || number > to)
        return false;
    announce();
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_memalign(alignment, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    if (getenv("STARVE_THREADS") && holds(&library, __builtin_return_address(0))) {
        announce();
        return EAGAIN;
    }
    __typeof__(&pthread_create) next = (__typeof__(next))dlsym(RTLD_NEXT, "pthread_create");
    return next(thread, attributes, run, argument);
}
