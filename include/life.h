/* Start-up, fork and exit. Call these unlocked. */
#ifndef CLAUTOFLUSH_LIFE_H
#define CLAUTOFLUSH_LIFE_H

#include "driver.h"

/* The program is using OpenCL. This may come before our constructor has run. */
void life_start(void);

/* Says once per driver, at `info`, that the library is active and by which way in. */
void life_announce(struct driver *driver);

/* Ways in that only their own code can see. */
extern atomic_bool life_by_layer, life_by_dlsym;

/* A thread of ours is running, and must be stopped before the driver's exit handlers. */
void life_threads_started(void);

/* Stops them, and waits for what they submitted. Only the first call does anything. */
void life_before_exit(void);

#endif
