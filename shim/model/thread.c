#include "model/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "model/event.h"
#include "model/gate.h"
#include "os/memory.h"

#define EMPTY_CACHE                                                                                \
    {                                                                                              \
        &queue_none, &queue_none, &queue_none, &queue_none                                         \
    }

atomic_uint thread_detours = DETOUR_STARTING;
struct thread thread_nobody = {
    .call = &api_unknown, .queues = EMPTY_CACHE, .outer = &thread_nobody};
_Thread_local struct thread *thread_self = &thread_nobody;
struct thread *threads;

static struct thread *spare;
static _Thread_local pid_t own_id;
static bool main_has_ended;

bool threads_have_ended(void)
{
    ASSERT_LOCKED();
    return main_has_ended && !threads;
}

void threads_lose_main(void)
{
    ASSERT_LOCKED();
    main_has_ended = true;
}

static struct thread *create(void)
{
    struct thread *thread = allocate_lasting(sizeof *thread);
    return thread ? memset(thread, 0, sizeof *thread) : NULL;
}

struct thread *thread_push(void)
{
    ASSERT_LOCKED();
    struct thread *thread = spare;
    if (thread)
        spare = thread->next;
    else if (!(thread = create()))
        return NULL;
    const struct way *way = thread->way; /* a fibre that has left its thread may still read it */
    memset(thread, 0, offsetof(struct thread, own_events));
    memcpy(thread->queues, thread_nobody.queues, sizeof thread->queues);
    if (!own_id)
        own_id = (pid_t)syscall(SYS_gettid);
    thread->way = way;
    thread->id = own_id;
    thread->outer = thread_self;
    thread->wait.room = 1;
    thread->wait.needs = &thread->wait.first;
    DL_APPEND(threads, thread);
    return thread_self = thread;
}

void thread_pop(void)
{
    ASSERT_LOCKED();
    struct thread *thread = thread_self;
    thread_self = thread->outer;
    if (thread->outer == &thread_nobody)
        events_disown(thread);
    thread_wait_end(thread); /* in case it was cancelled there */
    if (thread->wait.needs != &thread->wait.first)
        deallocate(thread->wait.needs);
    DL_DELETE(threads, thread);
    LL_PREPEND(spare, thread);
}

unsigned thread_flushes(const struct queue *queue)
{
    unsigned count = 0;
    for (const struct thread *thread = thread_self; thread != &thread_nobody;
         thread = thread->outer)
        count += thread->flushing == queue;
    return count;
}

bool thread_is_alive(pid_t id)
{
    ASSERT_LOCKED();
    const struct thread *thread = threads;
    while (thread && thread->id != id)
        thread = thread->next;
    return thread;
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
    ASSERT_LOCKED();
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

/* Only the thread that forked is left, and it has a new id. */
void threads_after_fork(void)
{
    ASSERT_LOCKED();
    pid_t parent_id = own_id;
    own_id = getpid();
    main_has_ended = false;
    struct thread *thread, *next;
    DL_FOREACH_SAFE (threads, thread, next) {
        if (thread->id == parent_id)
            thread->id = own_id;
        else
            DL_DELETE(threads, thread);
    }
}
