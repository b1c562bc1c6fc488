/* Programs that never flush their last command. */
#include <CL/cl_gl.h>

#include "support/stage.h"

static void finish(void)
{
    CL(clFinish(b));
}

static void say_whether_it_ran(void)
{
    puts(sim->unflushed(b) ? "left" : "ran");
}

static void *quit(void *unused)
{
    exit(unused != NULL);
}

/* The argument says what follows the launch. */
SCENARIO(leaves_work)
{
    fetch_now(a, NULL);
    if (!strcmp(arguments[0], "only-marker"))
        marker(b, NULL);
    else
        CL(clEnqueueTask(b, next_step(), 0, NULL, NULL)); /* left */
    if (!strcmp(arguments[0], "exit-handler"))
        atexit(finish);
    if (!strcmp(arguments[0], "say"))
        atexit(say_whether_it_ran);
    pthread_t thread;
    if (!strcmp(arguments[0], "other-thread") && !pthread_create(&thread, NULL, quit, NULL))
        pthread_join(thread, NULL);
    exit(0);
}

static void CL_CALLBACK count_destruction(cl_mem object, void *count)
{
    (void)object;
    ++*(atomic_int *)count;
}

SCENARIO(awaits_destructor)
{
    static atomic_int destroyed;
    static const cl_uint zero;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof zero, NULL, NULL);
    CL(clSetMemObjectDestructorCallback(buffer, count_destruction, &destroyed));
    CL(clEnqueueFillBuffer(a, buffer, &zero, 4, 0, 4, 0, NULL, NULL)); /* filled */
    CL(clReleaseMemObject(buffer));
    AWAIT(destroyed);
    fetch_now(a, NULL);
}

/* Only the simulated driver takes any buffer for one of OpenGL's. */
SCENARIO(hands_over_to_opengl)
{
    CL(clEnqueueAcquireGLObjects(a, 1, &data, 0, NULL, NULL));
    CL(clEnqueueReleaseGLObjects(a, 1, &data, 0, NULL, NULL)); /* handed over */
    AWAIT(!sim->unflushed(a));
    CL(clEnqueueAcquireGLObjects(a, 1, &data, 0, NULL, NULL));
    fetch_now(a, NULL);
}
