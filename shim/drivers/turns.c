#include "drivers/turns.h"

#include "drivers/driver.h"
#include "model/callback.h"
#include "model/gate.h"

/* A callback usually returns at once, and then the flush ends and nothing need overlap with it.
 * A flush or a wait gives it longer: without us it would have run the callback itself. */
#define PATIENCE_MS 200
#define WAIT_PATIENCE_MS 5000

static unsigned waiting_threads;   /* of the program's, for their turn */
static unsigned impatient_threads; /* those of them for which the courier stops */

/* The courier that is flushing such a driver, or NULL. */
static const struct thread *visiting_courier(void)
{
    const struct thread *thread = threads;
    while (thread && !(thread->is_ours && thread->flushing &&
                       thread->flushing->driver->operations.takes_turns))
        thread = thread->next;
    return thread;
}

/* A thread that waits for a user event only spins there, perhaps until a callback sets it. */
static bool is_in_driver(const struct thread *thread)
{
    const struct callback *callback = thread->callback;
    bool is_busy = PEEK(thread->call) && !(callback && callback->inside_call);
    for (unsigned i = 0; i < thread->wait.count; i++)
        is_busy &= !need_is_gated(&thread->wait.needs[i]);
    return is_busy;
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

/* A flush that goes on and on costs the program's other calls their patience only once. */
static void await_flush_relocking(const struct thread *courier, bool is_wait)
{
    static struct need outwaited;
    struct need flush = {courier->flushing, .pos = courier->flushing->demand.inserted};
    if (!is_wait && flush.queue == outwaited.queue && flush.pos == outwaited.pos)
        return;
    uint64_t deadline = now_ms() + (is_wait ? WAIT_PATIENCE_MS : PATIENCE_MS);
    while (visiting_courier() && now_ms() < deadline)
        nap_relocking();
    outwaited = flush;
}

void turn_await_relocking(const struct thread *self, const struct api_row *call)
{
    const struct thread *courier = visiting_courier();
    if (!courier)
        return;
    if (courier->id == self->id) {
        while (impatient_threads || must_wait(self, courier))
            nap_relocking();
        return;
    }
    waiting_threads++;
    if (call)
        await_flush_relocking(courier, call->kind == KIND_FINISH || call->kind == KIND_EVENT_WAIT ||
                                           call == &api_rows[API_clFlush]);
    impatient_threads++;
    while ((courier = visiting_courier()) && must_wait(self, courier))
        nap_relocking();
    impatient_threads--;
    waiting_threads--;
}

bool turns_let_courier_begin(void)
{
    return turns_have_begun() && !waiting_threads;
}

void turns_after_fork(void)
{
    waiting_threads = impatient_threads = 0;
}
