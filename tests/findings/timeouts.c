/* Programs that give up on an unflushed command, while another thread keeps moving. */
#include <semaphore.h>
#include <time.h>

#include "support/stage.h"

static void *beat(void *unused)
{
    while (!usleep(5000))
        ;
    return unused;
}

/* The loop gives up after a second, and then the program "waits" or "exits". */
SCENARIO(gives_up)
{
    spawn(beat, NULL);
    cl_event read = fetch(a, NULL);
    for (int i = 0; i < 20 && status_of(read) != CL_COMPLETE; i++)
        usleep(50000);
    if (!strcmp(arguments[0], "exits")) {
        puts("right");
        exit(0);
    }
    CL(clFinish(a));
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    EXPECT(event && status == CL_COMPLETE);
    sem_post(semaphore);
}

/* It waits for three seconds at most, for the "callback" or for something "unrelated". */
SCENARIO(waits_with_timeout)
{
    static sem_t called, never;
    struct timespec until;
    EXPECT(!sem_init(&called, 0, 0) && !sem_init(&never, 0, 0));
    spawn(beat, NULL);
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, post, &called));
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += 3;
    sem_timedwait(strcmp(arguments[0], "callback") ? &never : &called, &until);
    CL(clFinish(a));
}
