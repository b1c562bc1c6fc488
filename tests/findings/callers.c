/* Findings that come by several paths. The tests find a line by the name in its comment. */
#include <dlfcn.h>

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

/* Every leaf of the tree has a stack of its own, and frames whose sizes vary. */
__attribute__((noinline)) static void branch(int depth, unsigned path)
{
    volatile char padding[1 + path % 50 * 16];
    padding[0] = 0;
    cl_event e;
    if (depth == 0) {
        CL(clEnqueueMarkerWithWaitList(c, 0, NULL, &e));
        CL(clWaitForEvents(1, &e));
        CL(clReleaseEvent(e));
        return;
    }
    branch(depth - 1, path * 3);
    branch(depth - 1, path * 3 + 1);
    branch(depth - 1, path * 3 + 2);
    EXPECT(padding[0] == 0);
}

SCENARIO(many_paths)
{
    owe();
    branch(10, 0);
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
