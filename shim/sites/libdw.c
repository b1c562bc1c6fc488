/* Loads libdw, and opens a session on the modules that the process has now. */
#include "sites/libdw.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/lock.h"
#include "os/module.h"
#include "sites/linker.h"

#define STACK_NEEDED (384 << 10)

/* These need the lock. Without libdw, the functions stay NULL. */
static struct symbols functions;
static bool looked_for;

/* libdw keeps big tables on the stack, and this may be a small thread or a fibre of the program's.
 */
static bool stack_has_room(void)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left <= size && left >= STACK_NEEDED;
}

static void load(void *data)
{
    struct symbols dw = {0};
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    bool whole = library;
#define BIND(type, name, params)                                                                   \
    whole = whole && (dw.name = (type(*) params)real_dlsym(library, #name));
    LIBDW(BIND)
    if (!whole)
        return;

    /* Before glibc 2.35, the first use of a library's thread-local data takes the linker's lock. */
    dw.dwfl_errno();
    dw.elf_errno();
    *(struct symbols *)data = dw;
}

static bool get_functions(struct symbols *dw)
{
    lock();
    bool known = looked_for;
    *dw = functions;
    unlock();
    if (!known && linker_ask(load, dw, sizeof *dw)) {
        lock();
        functions = *dw;
        looked_for = true;
        unlock();
    }
    return dw->dwfl_begin;
}

/* Once the main thread has ended, /proc/self shows no memory. Linux before 3.17 has nothing else.
 */
int proc_open(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/thread-self/%s", name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/%s", name);
    return fd >= 0 ? fd : open(path, O_RDONLY | O_CLOEXEC);
}

static void report_modules(const struct symbols *dw)
{
    int fd = proc_open("maps");
    FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
    if (maps) {
        dw->dwfl_linux_proc_maps_report(dw->session, maps);
        fclose(maps);
    } else if (fd >= 0) {
        close(fd);
    }
    dw->dwfl_report_end(dw->session, NULL, NULL);
}

/* libdw's standard finder follows .gnu_debuglink too, but it then asks a debuginfod server. */
static int find_debug_file(FIND_DEBUG_PARAMS)
{
    lock();
    int (*by_build_id)(FIND_DEBUG_PARAMS) = functions.dwfl_build_id_find_debuginfo;
    unlock();
    int fd = by_build_id(module, data, name, base, path, link, checksum, found_path);
    return fd < 0 && path && link ? debug_link_open(path, link, checksum, found_path) : fd;
}

struct symbols *symbols_open(void)
{
    NO_CANCELLATION;
    struct symbols *dw = stack_has_room() ? malloc(sizeof *dw) : NULL;
    if (dw && get_functions(dw)) {
        dw->callbacks.find_elf = (void *)dw->dwfl_linux_proc_find_elf;
        dw->callbacks.find_debuginfo = (void *)find_debug_file;
        dw->session = dw->dwfl_begin(&dw->callbacks);
    }
    if (!dw || !dw->session) {
        free(dw);
        return NULL;
    }
    report_modules(dw);
    return dw;
}

const char *symbols_remedy(void)
{
    if (!stack_has_room())
        return "Lines are missing: reading them needs a thread with 384 KB of stack to spare.";
    lock();
    bool known = looked_for;
    unlock();
    return known ? "For files and lines, install libdw.so.1 (Debian's libdw1)."
                 : "The dynamic linker was busy, so for lines give the offsets to addr2line.";
}

void symbols_close(struct symbols *dw)
{
    NO_CANCELLATION;
    if (dw)
        dw->dwfl_end(dw->session);
    free(dw);
}
