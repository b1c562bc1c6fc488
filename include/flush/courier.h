/* Couriers: threads of the library's own that make the flushes which might block. Each that is
 * stuck in one is replaced by another. Call these with the lock held. */
#ifndef CLAUTOFLUSH_FLUSH_COURIER_H
#define CLAUTOFLUSH_FLUSH_COURIER_H

#include "model/queue.h"

/* For a flush, or a release that is due. `late` says that the time has come for a flush whose plan
 * is FLUSH_LATE. */
void courier_send(struct queue *queue, bool late);

/* A flush is slow if it has taken as long already as the caller is ready to wait. */
enum awaited { AWAIT_SENT_SO_FAR, AWAIT_ALL_BUT_SLOW, AWAIT_ALL };

/* Waits, for at most that long, until those flushes have ended. Only AWAIT_ALL includes slow ones.
 * It never waits for a late one, or for one that the caller is inside. */
void courier_await_relocking(unsigned patience_ms, enum awaited awaited);

/* A queue that was sent, and that no thread could be started for; or NULL. */
struct queue *courier_take_back(void);

void courier_after_fork(void);

#endif
