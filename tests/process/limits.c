/* Programs that leave the library little room: no address space, or no way to write a message. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "support/measure.h"
#include "support/stage.h"

/* A thread that calls malloc takes 64 MB of address space for its arena. */
SCENARIO(address_space_limit)
{
    static atomic_int calls;
    rlim_t limit = (rlim_t)(process_status("VmSize:") + (400 << 10)) << 10;
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, count_call, &calls));
    step(a, NULL);
    usleep(100000);
    void *volatile memory = malloc((size_t)280 << 20); /* less the driver's arena */
    EXPECT(memory);
    free(memory);
    fetch_now(a, NULL);
}

static void *open_late(void *gate)
{
    usleep(600000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* Nobody reads stderr, which is a "pipe" or a "socket". One wait is slow, and one owes a flush. */
SCENARIO(stderr_is_full)
{
    int ends[2];
    EXPECT((strcmp(arguments[0], "pipe") ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends)
                                         : pipe(ends)) == 0);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    while (write(ends[1], "x", 1) > 0)
        ;
    fcntl(ends[1], F_SETFL, 0);
    dup2(ends[1], STDERR_FILENO);
    alarm(30);

    cl_event gate = new_gate();
    pthread_t opener = spawn(open_late, gate);
    CL(clWaitForEvents(1, &gate));
    pthread_join(opener, NULL);
    fetch_now(b, step(a, NULL));
    EXPECT(!(fcntl(STDERR_FILENO, F_GETFL) & O_NONBLOCK));
}
