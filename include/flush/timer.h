/* The thread that acts for time that has passed. It calls no driver, so no driver can stop it. Call
 * these with the lock held, unless they say otherwise. */
#ifndef CLAUTOFLUSH_FLUSH_TIMER_H
#define CLAUTOFLUSH_FLUSH_TIMER_H

#include "drivers/driver.h"
#include "os/worker.h"

/* Until these times it does nothing. They need no lock. */
extern HIDDEN _Atomic uint64_t timer_fork_pause_ms, timer_exit_pause_ms;

extern HIDDEN struct worker timer_worker;

void timer_wake(void);

/* The queue has a command that the timer does not know of. */
void timer_activate(struct queue *queue);

static inline bool timer_serves(const struct queue *queue)
{
    enum guesses guesses = queue->driver->operations.guesses;
    return options.delay_ms &&
           (guesses == GUESS_ALWAYS ||
            (guesses == GUESS_FOR_CALLBACKS &&
             (queue_has_callbacks(queue) || queue->guess.left_to_timer > queue->demand.flushed)));
}

/* Whether the last try to start the thread failed. It needs no lock. */
static inline bool timer_has_failed(void)
{
    return PEEK(timer_worker.failed);
}

/* The shorter of two naps, where 0 is none. */
static inline uint64_t timer_sooner(uint64_t nap, uint64_t other)
{
    return other && (!nap || other < nap) ? other : nap;
}

#endif
