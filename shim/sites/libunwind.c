/* libunwind has three habits that could harm a program.
 *
 * It tests an address by writing it to a pipe that it keeps open. If the program closes those
 * descriptors, it reads from and writes to whichever files get their numbers. So we give it a
 * function of our own to read memory with, which knows the stack's bounds and needs no pipe.
 *
 * It also remembers the shape of each frame by its address, for good. So it is never used again
 * once a module has been unloaded, since other code may then come to the same address.
 *
 * And it takes a lock in the last round of a thread's destructors, when ThreadSanitizer has
 * forgotten the thread and crashes. So it is not used beside that. */
#include "sites/libunwind.h"

#include "os/module.h"

/* It starts after this many stacks, so most programs never get its pipe. By then the drivers have
 * also unloaded whatever they tried at their own start. */
#define STARTS_AFTER 1000

enum { UNW_EINVAL = 8 };

typedef int (*accessor)(void *space, uintptr_t address, uintptr_t *value, int write, void *data);

/* The start of unw_accessors_t. */
struct accessors {
    void *find_proc_info, *put_unwind_info, *get_dyn_info_list_addr;
    accessor access_mem;
};

static struct {
    int (*backtrace)(const void **addresses, int room);
    struct accessors *(*get_accessors)(void *space);
    void **local_space;
    accessor access_mem;
} unw;

static _Atomic enum { ABSENT, LOADED, STARTED } state;
static atomic_uint declined;
static uint64_t unloads;

static _Thread_local struct {
    uintptr_t low, high; /* of the thread's stack; `high` is 0 until it has been asked for */
    bool walking;
} own;

/* Another thread may have been holding one of libunwind's locks. */
static void give_up_in_child(void)
{
    state = ABSENT;
}

/* If the program has libunwind already, it may be using it at any moment, so that is left alone. */
void libunwind_load(void)
{
#ifdef __x86_64__
    void *library = dlopen("libunwind.so.8", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        dlclose(library);
    } else if (!real_dlsym(RTLD_DEFAULT, "__tsan_init") &&
               (library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL))) {
        unw.backtrace = (int (*)(const void **, int))real_dlsym(library, "unw_backtrace");
        unw.get_accessors =
            (struct accessors * (*)(void *)) real_dlsym(library, "_Ux86_64_get_accessors");
        unw.local_space = real_dlsym(library, "_ULx86_64_local_addr_space");
    }
    dlerror();
#endif
    if (unw.backtrace && unw.get_accessors && unw.local_space &&
        pthread_atfork(NULL, NULL, give_up_in_child) == 0)
        state = LOADED;
}

__attribute__((no_sanitize("address"))) static int
access_stack(void *space, uintptr_t address, uintptr_t *value, int write, void *data)
{
    if (!own.walking) /* a module that was loaded later uses libunwind too */
        return unw.access_mem(space, address, value, write, data);
    if (address < (uintptr_t)__builtin_frame_address(0) || address > own.high - sizeof *value)
        return -UNW_EINVAL;
    /* It writes only to its own copy of the registers, which is on the stack too. */
    memcpy(write ? (void *)address : value, write ? value : (void *)address, sizeof *value);
    return 0;
}

static void start(void)
{
    NO_CANCELLATION;
    struct accessors *accessors = unw.get_accessors(*unw.local_space);
    unw.access_mem = accessors->access_mem;
    accessors->access_mem = access_stack;
    unloads = modules_unloaded();
    state = STARTED;
}

static void find_stack(void)
{
    NO_CANCELLATION;
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 1;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    own.low = (uintptr_t)low;
    own.high = own.low + size;
}

int libunwind_walk(const void **addresses, int room)
{
    if (state == LOADED && ++declined == STARTS_AFTER)
        start();
    if (state != STARTED)
        return 0;
    if (modules_unloaded() != unloads) {
        state = ABSENT;
        return 0;
    }
    if (!own.high)
        find_stack();
    uintptr_t here = (uintptr_t)&room;
    if (here < own.low || here >= own.high || own.walking) /* a fibre, or a signal handler */
        return 0;
    own.walking = true;
    int count = unw.backtrace(addresses, room);
    own.walking = false;
    return count;
}
