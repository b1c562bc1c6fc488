#include "flush/timer.h"

#include <stdlib.h>

#include "drivers/turns.h"
#include "flush/flush.h"
#include "flush/guess.h"
#include "flush/late.h"
#include "flush/pause.h"
#include "flush/release.h"

#define RETRY_MS 10

_Atomic uint64_t timer_fork_pause_ms, timer_exit_pause_ms;

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t now = now_ms(), nap = 0;
    if (thread_detours & (DETOUR_OFF | DETOUR_CLOSED))
        return 0;
    if (now < timer_fork_pause_ms || now < timer_exit_pause_ms)
        return RETRY_MS;
    struct queue *queue, *next;
    DL_FOREACH_SAFE2 (demand_active, queue, next, demand.active_next)
        nap = timer_sooner(nap, guess_visit(queue, now));
    nap = timer_sooner(nap, late_visit(now));
    nap = timer_sooner(nap, releases_visit(now));
    flush_hand_over_due();
    if (demand_due && turns_have_begun())
        nap = timer_sooner(nap, RETRY_MS);
    OBSERVE(tick, (&nap));
    return (unsigned)nap;
}

struct worker timer_worker = {.name = "clautoflush-tmr",
                              .loss = "work is flushed only when the program asks for it",
                              .tick = tick};

/* As a layer, or on musl, nothing else tells us of exit. The last handler to be registered runs
 * first, so this waits until the driver has had the time to register its own. */
static void register_at_exit(UNUSED struct job *job)
{
    atexit(flush_before_exit);
}

void timer_wake(void)
{
    static struct job registration;
    if (!registration.run) {
        registration.run = register_at_exit;
        lock_defer(&registration);
    }
    worker_wake(&timer_worker);
}

void timer_activate(struct queue *queue)
{
    if (!queue->demand.active)
        queue->guess.activated_by = thread_self->id;
    demand_activate(queue);
    if (timer_serves(queue))
        timer_wake();
}
