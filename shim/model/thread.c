#include "model/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "model/event.h"
#include "model/gate.h"

#define EMPTY_CACHE                                                                                \
    {                                                                                              \
        &queue_none, &queue_none, &queue_none, &queue_none                                         \
    }

atomic_uint thread_detours = DETOUR_STARTING;
struct thread thread_nobody = {.call = &api_unknown, .queues = EMPTY_CACHE};
_Thread_local struct thread *thread_self = &thread_nobody;
struct thread *threads;

static struct thread *spare;
static _Thread_local pid_t own_id;
static bool main_has_ended;

bool threads_have_ended(void)
{
    return main_has_ended && !threads;
}

void threads_lose_main(void)
{
    main_has_ended = true;
}

static void initialise(struct thread *thread)
{
    *thread = (struct thread){.queues = EMPTY_CACHE, .own_handle = NO_EVENT, .wait = {.room = 1}};
    thread->wait.needs = &thread->wait.first;
}

struct thread *thread_push(struct thread *fallback)
{
    struct thread *thread = spare;
    if (thread)
        spare = thread->next;
    else if (!(thread = allocate(sizeof *thread)))
        thread = fallback;
    initialise(thread);
    if (!own_id)
        own_id = (pid_t)syscall(SYS_gettid);
    thread->id = own_id;
    thread->outer = thread_self;
    thread->in_callback = thread_self != &thread_nobody;
    thread->listed = thread != fallback;
    if (thread->listed)
        DL_APPEND(threads, thread);
    return thread_self = thread;
}

static void unlist(struct thread *thread)
{
    DL_DELETE(threads, thread);
    thread->listed = false;
}

void thread_pop(void)
{
    struct thread *thread = thread_self;
    thread_self = thread->outer;
    event_disown(thread);
    thread_wait_end(thread); /* in case it was cancelled there */
    if (thread->wait.needs != &thread->wait.first)
        deallocate(thread->wait.needs);
    if (thread->listed) {
        unlist(thread);
        LL_PREPEND(spare, thread);
    }
}

bool thread_is_alive(pid_t id)
{
    const struct thread *thread = threads;
    while (thread && thread->id != id)
        thread = thread->next;
    return thread;
}

void thread_wait_begin(struct thread *self, call_site site)
{
    self->wait.waiting = true;
    self->wait.more_needs = false;
    self->wait.site = site;
}

static bool grow(struct waiting *wait)
{
    struct need *needs = wait->room == 1 ? allocate(MAX_WAIT_NEEDS * sizeof *needs) : NULL;
    if (!needs)
        return false;
    needs[0] = wait->first;
    wait->needs = needs;
    wait->room = MAX_WAIT_NEEDS;
    return true;
}

void thread_wait_for(struct thread *self, const struct need *need)
{
    struct waiting *wait = &self->wait;
    if (need_has_ended(need) && !gate_failure_of(need))
        return;
    if (wait->count && need->queue && wait->needs[wait->count - 1].queue == need->queue) {
        struct need *last = &wait->needs[wait->count - 1];
        if (need->pos > last->pos)
            *last = *need;
    } else if (wait->count < wait->room || grow(wait)) {
        user_event_hold(need->user);
        wait->needs[wait->count++] = *need;
    } else {
        wait->more_needs = true;
    }
}

void thread_wait_end(struct thread *self)
{
    struct waiting *wait = &self->wait;
    for (; wait->count; wait->count--)
        user_event_drop(wait->needs[wait->count - 1].user);
    wait->waiting = false;
}

/* Only the thread that forked is left, and it has a new id. */
void threads_after_fork(void)
{
    pid_t parent_id = own_id;
    own_id = getpid();
    main_has_ended = false;
    struct thread *thread, *next;
    DL_FOREACH_SAFE (threads, thread, next) {
        if (thread->id == parent_id)
            thread->id = own_id;
        else
            unlist(thread);
    }
}
