/* Chains of callbacks, each of which launches the next step. */
#include <semaphore.h>

#include "support/stage.h"

#define STEPS 20

static cl_kernel slow;
static cl_event finished;
static sem_t semaphore;
static atomic_int steps;

static bool has(const char *word)
{
    return strstr(arguments[0], word);
}

static cl_kernel slow_kernel(void)
{
    const char *source = "kernel void slow(volatile global uint *p) {\n"
                         "    for (int i = 0; i < 60000; i++) atomic_add(p, 0); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "slow", NULL);
    CL(clSetKernelArg(kernel, 0, sizeof data, &data));
    return kernel;
}

static void CL_CALLBACK launch_next(cl_event event, cl_int status, void *unused)
{
    EXPECT(status == CL_COMPLETE);
    if (++steps > STEPS) {
        CL(clSetUserEventStatus(finished, CL_COMPLETE));
        sem_post(&semaphore);
        return;
    }
    CL(clEnqueueTask(a, slow ? slow : next_step(), 0, NULL, &event));
    if (has("flush-all") || (has("flush-first") && steps == 1))
        flush(a);
    CL(clSetEventCallback(event, CL_COMPLETE, launch_next, unused));
}

/* The argument's words say what the kernel is, which steps are flushed, and how it waits. */
SCENARIO(chain)
{
    EXPECT(sem_init(&semaphore, 0, 0) == 0);
    slow = has("slow") ? slow_kernel() : NULL;
    finished = new_gate();
    launch_next(NULL, CL_COMPLETE, NULL);
    if (has("user-event"))
        CL(clWaitForEvents(1, &finished));
    else if (has("semaphore"))
        sem_wait(&semaphore);
    else
        AWAIT(steps > STEPS);
    fetch_now(a, NULL);
}
