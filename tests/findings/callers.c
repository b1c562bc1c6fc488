/* Findings that come by several paths. The tests find a line by the name in its comment. */
#include <dlfcn.h>
#include <fcntl.h>

#include "owing.h"
#include "support/stage.h"

static const size_t one = 1;

/* At -O2 this is inlined into its callers, and `owe` is not. */
static inline cl_event launch(void)
{
    cl_event e;
    CL(clEnqueueNDRangeKernel(a, next_step(), 1, NULL, &one, NULL, 0, NULL, &e)); /* launch */
    return e;
}

__attribute__((noinline)) void owe(void)
{
    fetch(b, launch()); /* owe */
    CL(clFinish(b));    /* finish */
}

/* Both calls reach OpenCL from the same line, at the same depth of the stack. */
__attribute__((noinline)) static void ours(void)
{
    owe(); /* ours */
    EXPECT(a);
}

__attribute__((noinline)) static void theirs(void)
{
    owe(); /* theirs */
    EXPECT(b);
}

SCENARIO(two_callers)
{
    for (int i = 0; i < 3; i++) {
        theirs();
        ours(); /* two callers */
    }
    theirs();
}

static void wait_for_marker(void)
{
    cl_event e;
    CL(clEnqueueMarkerWithWaitList(c, 0, NULL, &e));
    CL(clWaitForEvents(1, &e));
    CL(clReleaseEvent(e));
}

/* Every leaf of the tree has a stack of its own, and frames whose sizes vary. */
__attribute__((noinline)) static void branch(int depth, unsigned path, void (*leaf)(void))
{
    volatile char padding[1 + path % 50 * 16];
    padding[0] = 0;
    if (depth == 0) {
        leaf();
        return;
    }
    branch(depth - 1, path * 3, leaf);
    branch(depth - 1, path * 3 + 1, leaf);
    branch(depth - 1, path * 3 + 2, leaf);
    EXPECT(padding[0] == 0);
}

SCENARIO(many_paths)
{
    owe();
    branch(9, 0, wait_for_marker);
}

SCENARIO(many_callers)
{
    branch(4, 0, owe);
}

/* The quick unwinder starts only in a program that makes many calls. */
static void make_many_calls(void)
{
    for (int i = 0; i < 1000; i++)
        wait_for_marker();
}

/* Its frame's size depends on where the stack stood, so callers at two depths can meet at one. */
__attribute__((noinline)) static void owe_aligned(void)
{
    _Alignas(64) volatile char pattern[64];
    pattern[0] = 0;
    owe();
    EXPECT(pattern[0] == 0);
}

__attribute__((noinline)) static void known_test(size_t depth)
{
    volatile char padding[depth];
    padding[0] = 0;
    owe_aligned();
    EXPECT(padding[0] == 0);
}

__attribute__((noinline)) static void new_test(size_t depth)
{
    volatile char padding[depth];
    padding[0] = 1;
    owe_aligned();
    EXPECT(padding[0] == 1);
}

SCENARIO(aligned_helper)
{
    if (arguments[0])
        make_many_calls();
    for (size_t depth = 16; depth <= 128; depth += 16) {
        known_test(depth);
        new_test(144 - depth);
    }
}

static void wait_on_new_page(void)
{
    static unsigned pages;
    volatile char padding[4096 * (1 + pages++ % 16)];
    padding[0] = 0;
    wait_for_marker();
    EXPECT(padding[0] == 0);
}

/* A daemon closes every descriptor, and its own files then get their numbers. */
SCENARIO(reuses_descriptors)
{
    make_many_calls();
    for (int fd = 3; fd < 32; fd++)
        close(fd);
    for (int fd = 3; fd < 32; fd++)
        EXPECT(open(arguments[0], O_RDWR) == fd);
    branch(3, 0, wait_on_new_page);
    for (int fd = 3; fd < 32; fd++)
        EXPECT(lseek(fd, 0, SEEK_CUR) == 0);
    EXPECT(dlopen("libunwind.so.8", RTLD_LAZY | RTLD_NOLOAD));
    owe();
}

static void *owe_on_thread(void *unused)
{
    owe();
    return unused;
}

/* The cancellation is pending for the whole finding, and must wait until the thread asks for it. */
static void *owe_while_cancelled(void *done)
{
    pthread_cancel(pthread_self());
    owe();
    *(bool *)done = true;
    return NULL;
}

SCENARIO(cancelled)
{
    bool done = false;
    pthread_join(spawn(owe_while_cancelled, &done), NULL);
    EXPECT(done);
}

void plugin_event(const char *event)
{
    if (strcmp(event, arguments[1]) != 0)
        return;
    if (!strcmp(arguments[2], "joins")) {
        pthread_join(spawn(owe_on_thread, NULL), NULL);
    } else if (!strcmp(arguments[2], "owes")) {
        owe();
    } else {
        cl_event behind = marker(a, new_gate());
        CL(clWaitForEvents(1, &behind));
    }
}

/* plugin PATH constructor|destructor joins|owes|hangs */
SCENARIO(plugin)
{
    void *handle = dlopen(arguments[0], RTLD_NOW);
    EXPECT(handle && dlclose(handle) == 0);
    fetch_now(a, NULL);
}
