#include "drivers/turns.h"

#include "drivers/driver.h"
#include "model/callback.h"

/* The id of the courier that is flushing such a driver, or 0. */
static pid_t visiting_courier(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next)
        if (thread->is_ours && thread->flushing && thread->flushing->driver->operations.takes_turns)
            return thread->id;
    return 0;
}

static bool is_in_driver(const struct thread *thread)
{
    const struct api_row *call = PEEK(thread->call);
    const struct callback *callback = thread->callback;
    return call && call->kind != KIND_QUERY && !(callback && callback->inside_call);
}

static bool must_wait(const struct thread *self)
{
    pid_t courier = visiting_courier();
    for (const struct thread *other = threads; other && courier; other = other->next)
        if (other->id != self->id && (other->id == courier || self->id == courier) &&
            is_in_driver(other))
            return true;
    return false;
}

/* No call tells of its end, so this looks again each millisecond. */
void turn_await_relocking(const struct thread *self)
{
    static struct condition never;
    while (must_wait(self))
        wait_relocking(&never, now_ms() + 1);
}
