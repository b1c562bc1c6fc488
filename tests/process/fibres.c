/* A callback suspends its fibre inside an OpenCL call, and another thread resumes it. */
#include <ucontext.h>

#include "support/stage.h"

static ucontext_t fibre, first_thread, second_thread;
static bool suspended;

static void CL_CALLBACK suspend(cl_event event, cl_int status, void *unused)
{
    EXPECT(event && status == CL_COMPLETE && !unused);
    suspended = true;
    swapcontext(&fibre, &first_thread);
}

/* The argument is the call in which the driver calls back. */
static void work(void)
{
    cl_event done = step(a, NULL);
    if (!strcmp(arguments[0], "clSetEventCallback"))
        CL(clWaitForEvents(1, &done));
    CL(clSetEventCallback(done, CL_COMPLETE, suspend, NULL));
    if (!strcmp(arguments[0], "clFlush"))
        flush(a);
    CL(clFinish(a));
    step(a, NULL);
    CL(clFinish(a));
    setcontext(&second_thread);
}

static void *resume(void *unused)
{
    swapcontext(&second_thread, &fibre);
    return unused;
}

SCENARIO(fibre_moves_in_a_callback)
{
    static char stack[1 << 20];
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fibre, work, 0);
    swapcontext(&first_thread, &fibre);
    EXPECT(suspended);
    pthread_join(spawn(resume, NULL), NULL);
    fetch_now(a, NULL);
}
