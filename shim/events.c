/* Event records, by handle.
 *
 * A command's record does not go when the program releases the event. It is replaced when the
 * driver reuses the handle, or swept once the command is settled. So a release costs nothing, and
 * a program that leaks its events takes no more memory than one that does not. */
#include <stdlib.h>

#include "base/options.h"
#include "flush.h"

#define SWEEP_AT 8192

atomic_uint user_events_unset;
bool user_events_seen;

static struct event *events;
static unsigned sweep_at = SWEEP_AT, last_user_id;

void need_hold(const struct need *need)
{
    if (need->user)
        need->user->links++;
}

void need_drop(const struct need *need)
{
    if (need->user && --need->user->links == 0)
        free(need->user);
}

INLINE struct event *find(cl_event handle)
{
    struct event *event;
    HASH_FIND_PTR(events, &handle, event);
    return event;
}

struct event *event_lookup(cl_event handle)
{
    return find(handle);
}

struct event *event_next(const struct event *event)
{
    return event ? event->hh.next : events;
}

static void discard(struct event *event)
{
    HASH_DEL(events, event);
    need_drop(&event->need);
    free(event);
}

void event_forget(cl_event handle)
{
    struct event *event = event_lookup(handle);
    if (event)
        discard(event);
}

static void sweep(void)
{
    struct event *event, *next;
    HASH_ITER (hh, events, event, next) {
        /* The timer would flush this soon. Doing it now bounds the table however fast the
         * program enqueues. Not NO_TIMER: with FLUSH_ONLY_SHOWS, to want it costs no flush. */
        struct queue *queue = event->need.queue;
        if (queue && options.delay_ms && !(queue->driver->traits & (RUNS_IN_FLUSH | FLUSH_SLOWS)))
            graph_want(queue, event->need.pos);
        if (graph_settled(&event->need))
            discard(event);
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of uthash's head */
    sweep_at = 2 * HASH_COUNT(events) > SWEEP_AT ? 2 * HASH_COUNT(events) : SWEEP_AT;
}

static struct event *insert(cl_event handle)
{
    KEEP_ERRNO;
    if (HASH_COUNT(events) >= sweep_at)
        sweep();
    struct event *event = allocate(sizeof *event);
    if (!event)
        return NULL;
    *event = (struct event){.handle = handle};
    HASH_ADD_PTR(events, handle, event);
    if (HASH_ADDED(event))
        return event;
    free(event);
    out_of_memory = true;
    return NULL;
}

INLINE void describe(struct event *event, struct need need)
{
    event->need = need;
    event->polls.count = 0;
    event->callback_site = NULL;
}

static NOINLINE void add_and_unlock(cl_event handle, struct queue *queue, position pos,
                                    const char *call, call_site site, cl_kernel kernel)
{
    event_forget(handle);
    struct event *event = insert(handle);
    if (event)
        describe(event, (struct need){queue, pos, NULL, {call, site, kernel}});
    flush_and_unlock(call); /* after a sweep, or a failed allocation */
}

void event_add(cl_event handle, struct queue *queue, position pos, const char *call, call_site site,
               cl_kernel kernel)
{
    lock();
    struct event *event = find(handle);
    if (LIKELY(event && !event->need.user)) {
        describe(event, (struct need){queue, pos, NULL, {call, site, kernel}});
        unlock();
    } else {
        add_and_unlock(handle, queue, pos, call, site, kernel);
    }
}

void event_add_user(cl_event handle, cl_context context, call_site site)
{
    user_events_unset++;
    user_events_seen = true;
    event_forget(handle);
    struct user_event *user = allocate(sizeof *user);
    struct event *event = user ? insert(handle) : NULL;
    if (!event) {
        free(user);
        return;
    }
    *user = (struct user_event){
        .id = ++last_user_id, .references = 1, .links = 1, .handle = handle, .context = context};
    event->need = (struct need){.user = user, .command = {"clCreateUserEvent", site, NULL}};
}
