/* A loop that one work-item of a launch never leaves. */
#ifndef LINT_STAY_H
#define LINT_STAY_H

#include "launch/launch.h"

enum endless {
    ENDLESS_NOT,
    ENDLESS_NO_EXIT,
    ENDLESS_STILL, /* the variables that decide the exit keep their values */
    ENDLESS_CYCLE, /* they come back to earlier values */
    ENDLESS_TEST,  /* no value that the counter takes fails the test */
    ENDLESS_AWAY,  /* none does before the counter overflows */
};

struct stay {
    enum endless reason;
    bool certain;
    const struct block *latch;
    const struct launch *launch;
    struct witness witness;
    int item;
};

#endif
