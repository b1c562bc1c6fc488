/* Keeps a courier's flush and the program's calls apart, on a driver that is not thread-safe.
 *
 * A courier begins only while no thread is in a call. Until it ends, one thread at a time may be in
 * the driver. A callback may need the program to go on, so after a while the program gets in
 * during one. */
#ifndef CLAUTOFLUSH_DRIVERS_TURNS_H
#define CLAUTOFLUSH_DRIVERS_TURNS_H

#include "model/thread.h"

/* Once they have begun, a courier may come. These two need no lock. */
static inline bool turns_have_begun(void)
{
    return PEEK(thread_detours) & DETOUR_TURNS;
}

static inline void turns_begin(void)
{
    if (!turns_have_begun())
        thread_detours |= DETOUR_TURNS;
}

/* Locked: waits until the thread may enter the driver with this call; or, with NULL, go back there
 * from a callback. */
void turn_await_relocking(const struct thread *self, const struct api_row *call);

/* Locked: a thread that is waiting for its turn goes before the next flush. */
bool turns_let_courier_begin(void);

void turns_after_fork(void);

#endif
