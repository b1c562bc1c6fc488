/* Decides when to make a flush that no wait or query needs.
 *
 * The program may be waiting for a callback or watching memory; or it may be about to flush, or
 * even to change what an unflushed command reads. So it is given time, until it has been seen to
 * rely on our flush. Call these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_GUESS_H
#define CLAUTOFLUSH_FLUSH_GUESS_H

#include "drivers/driver.h"

extern HIDDEN atomic_uint guess_releases;

/* The program has let go of memory that an unflushed command may be keeping. It needs no lock, and
 * no exact count. */
static inline void guess_note_release(void)
{
    POKE(guess_releases, PEEK(guess_releases) + 1);
}

/* For the timer: looks at an active queue, and demands it if its time has come. Returns the
 * milliseconds until the next look, or 0 if none is needed. */
uint64_t guess_visit(struct queue *queue, uint64_t now);

/* A query needs the queue flushed. Returns whether to hold that back, because it could deadlock and
 * the program may only be glancing. */
bool guess_holds_back_query(struct queue *queue);

/* Whether a new callback on the queue needs its flush at once. It needs no lock. */
bool guess_callback_is_urgent(const struct queue *queue);

#endif
