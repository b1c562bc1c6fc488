#include "drivers/turns.h"

#include "drivers/driver.h"
#include "model/callback.h"

/* A callback usually returns at once, and then the flush ends and nothing need overlap with it. */
#define CALLBACK_PATIENCE_MS 200

/* The courier that is flushing such a driver, or NULL. */
static const struct thread *visiting_courier(void)
{
    const struct thread *thread = threads;
    while (thread && !(thread->is_ours && thread->flushing &&
                       thread->flushing->driver->operations.takes_turns))
        thread = thread->next;
    return thread;
}

static bool is_in_driver(const struct thread *thread)
{
    const struct api_row *call = PEEK(thread->call);
    const struct callback *callback = thread->callback;
    return call && !(callback && callback->inside_call);
}

static bool must_wait(const struct thread *self, const struct thread *courier)
{
    for (const struct thread *other = threads; other; other = other->next)
        if (other->id != self->id && (other->id == courier->id || self->id == courier->id) &&
            is_in_driver(other))
            return true;
    return false;
}

/* No call tells of its end, so a thread looks again each millisecond. */
static void nap_relocking(void)
{
    static struct condition never;
    wait_relocking(&never, now_ms() + 1);
}

static unsigned pressing;  /* threads that have run out of patience, for which the courier stops */
static position outwaited; /* what that flush covers, so that it is waited for only once */

void turn_await_relocking(const struct thread *self)
{
    const struct thread *courier = visiting_courier();
    if (courier && courier->id == self->id) {
        while (pressing || must_wait(self, courier))
            nap_relocking();
        return;
    }
    uint64_t deadline = courier ? now_ms() + CALLBACK_PATIENCE_MS : 0;
    while ((courier = visiting_courier()) && courier->flushing->demand.inserted != outwaited &&
           now_ms() < deadline)
        nap_relocking();
    if (courier)
        outwaited = courier->flushing->demand.inserted;
    pressing++;
    while ((courier = visiting_courier()) && must_wait(self, courier))
        nap_relocking();
    pressing--;
}
