/* The loader ends the layer while the library has work in hand. Its table is then freed memory. */
#include <dlfcn.h>

#include "support/stage.h"

static void forbid_call(const struct sim_call *call, void *unused)
{
    (void)unused;
    printf("%s came after clDeinitLayer\n", call->name);
    _exit(1);
}

/* The argument is how many milliseconds the process lives on. */
static void end_layer(void)
{
    fetch_now(c, NULL);
    void *layer = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW | RTLD_NOLOAD);
    EXPECT(layer);
    CL(((cl_int(*)(void))dlsym(layer, "clDeinitLayer"))());
    sim->set_hook(forbid_call, NULL);
    usleep(1000 * (unsigned)strtol(arguments[0], NULL, 10));
}

/* The thread lives on, since at exit the library drops the work of one that has ended. */
static void *enqueue_and_stay(void *queue)
{
    marker(queue, NULL);
    while (pause())
        ;
    return NULL;
}

SCENARIO(unflushed_work)
{
    cl_command_queue queue = new_queue(0);
    spawn(enqueue_and_stay, queue);
    while (!sim->unflushed(queue) && !sim->flushes(queue))
        usleep(200);
    end_layer();
}

SCENARIO(flushed_work)
{
    marker(b, marker(a, NULL));
    flush(b);
    end_layer();
}

SCENARIO(pending_callback)
{
    static atomic_int calls;
    CL(clSetEventCallback(marker(a, new_gate()), CL_COMPLETE, count_call, &calls));
    end_layer();
}

SCENARIO(released_queue)
{
    status_of(marker(a, NULL));
    CL(clReleaseCommandQueue(a));
    end_layer();
}
