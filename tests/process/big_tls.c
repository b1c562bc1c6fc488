/* A program with much thread-local data, which glibc takes out of each new thread's stack. */
#include "support/stage.h"

#ifndef TLS_KB
#define TLS_KB 1
#endif

static _Thread_local volatile char big[TLS_KB << 10];

/* It goes on once the log file, which the argument names, holds a report. */
SCENARIO(long_wait_with_big_tls)
{
    static atomic_int calls;
    big[0] = 1;
    cl_event gate = new_gate();
    CL(clSetEventCallback(gate, CL_COMPLETE, count_call, &calls));
    while (access(arguments[0], F_OK) != 0)
        usleep(10000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    AWAIT(calls);
    fetch_now(a, NULL);
}

SCENARIO(spin_with_big_tls)
{
    big[0] = 1;
    fetch(a, step(a, NULL));
    AWAIT(fetched == expected);
}
