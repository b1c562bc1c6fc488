/* Couriers: threads of the library's own that make the flushes which might block. Each that is
 * stuck in one is replaced by another. Call these with the lock held. */
#ifndef CLAUTOFLUSH_FLUSH_COURIER_H
#define CLAUTOFLUSH_FLUSH_COURIER_H

#include "model/queue.h"

/* For a flush, or a release that is due. `late` says that the time has come for a flush whose plan
 * is FLUSH_LATE. */
void courier_send(struct queue *queue, bool late);

/* Waits, for at most that long, until the flushes sent so far have ended. It does not wait for a
 * late one, for one that the caller is inside, or, without `even_slow`, for one that has taken that
 * long already. */
void courier_await_relocking(unsigned patience_ms, bool even_slow);

/* A queue that was sent, and that no thread could be started for; or NULL. */
struct queue *courier_take_back(void);

void courier_after_fork(void);

#endif
