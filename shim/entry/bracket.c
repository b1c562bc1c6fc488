#include "entry/bracket.h"

#include "base/lock.h"
#include "base/log.h"
#include "entry/life.h"
#include "findings/audit.h"
#include "hangs/watch.h"
#include "loader/real.h"

static void trace(const struct api_row *call, const void *object)
{
    lock();
    const struct queue *queue = queue_lookup((cl_command_queue)object);
    unsigned id = queue ? queue->id : 0;
    unlock();
    if (id)
        log_trace("%s(queue %u)", call->name, id);
    else if (object)
        log_trace("%s(%p)", call->name, object);
    else
        log_trace("%s", call->name);
}

/* A thread keeps its first record until it ends. */
static NOINLINE struct thread *push(struct bracket *bracket)
{
    bool first = thread_self == &thread_nobody;
    lock();
    struct thread *self = thread_push(&bracket->fallback);
    unlock();
    bracket->pushed = !first || !self->listed;
    if (!bracket->pushed)
        life_follow_thread();
    return self;
}

struct thread *bracket_detour(struct bracket *bracket, const struct api_row *call,
                              const void *caller, const void *object)
{
    if (PEEK(thread_detours) & (DETOUR_STARTING | DETOUR_FORKING))
        life_start();
    unsigned detours = thread_detours;
    if (detours & DETOUR_OFF)
        return NULL;

    struct thread *self = thread_self;
    if (PEEK(self->call)) {
        /* Some drivers implement one call by another, through a symbol that is ours. */
        if (self != &thread_nobody && real_is_calling(caller))
            return NULL;
        self = push(bracket);
    }
    if (detours & DETOUR_DOZING) {
        lock();
        watch_wake();
        unlock();
    }
    POKE(self->skips_audit, call->kind == KIND_LAUNCH);
    if (detours & DETOUR_TRACE)
        trace(call, object);
    if (options.mode == MODE_CHECK)
        audit_call(self, call);
    return self;
}

void bracket_close(struct bracket *bracket)
{
    if (thread_detours & DETOUR_OFF) /* a child that has lost the records */
        return;
    lock();
    if (bracket->self->reported)
        watch_withdraw(bracket->self);
    if (bracket->pushed)
        thread_pop();
    unlock();
}
