/* On the simulated driver, a call is over before another thread or the timer can get in its way.
 * This hook makes room for them. */
#ifndef FUZZ_JITTER_H
#define FUZZ_JITTER_H

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support/sim/sim.h"

static inline void jitter(const struct sim_call *call, void *data)
{
    (void)data;
    static _Thread_local unsigned state;
    if (!call->queue && !call->event)
        return;
    if (!state)
        state = (unsigned)gettid();
    int draw = rand_r(&state) % 256;
    if (draw < 16) /* at times longer than the timer's shortest delay */
        nanosleep(&(struct timespec){.tv_nsec = draw ? 1000 : 2500000}, NULL);
}

#endif
