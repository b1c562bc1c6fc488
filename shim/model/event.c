#include "model/event.h"

#include "model/count.h"
#include "model/gate.h"
#include "os/memory.h"

atomic_uint user_events_unset, event_reference_users;
unsigned user_events_created;
atomic_bool user_events_failed, events_missing, events_from_unknown_calls;

static struct event *events; /* oldest first */
static unsigned owned;

void user_event_free(struct user_event *user)
{
    ASSERT_LOCKED();
    deallocate(user);
}

void events_count_references(void)
{
    event_reference_users++;
}

struct event *event_lookup(cl_event handle)
{
    ASSERT_LOCKED();
    struct event *event;
    HASH_FIND_PTR(events, &handle, event);
    return event;
}

struct event *event_next(const struct event *event)
{
    ASSERT_LOCKED();
    return event ? event->hh.next : events;
}

/* The slot's `event` stays, since the thread may be reading it. */
static void disown(struct own_event *slot)
{
    if (!PEEK(slot->handle))
        return;
    slot->event->owner = NULL;
    owned--;
    POKE(slot->handle, NULL);
}

void events_disown(struct thread *thread)
{
    ASSERT_LOCKED();
    for (size_t i = 0; i < COUNT(thread->own_events); i++)
        disown(&thread->own_events[i]);
}

static void take_out(struct event *event)
{
    if (event->owner)
        disown(event->owner);
    HASH_DEL(events, event);
}

static bool put_in(struct event *event)
{
    HASH_ADD_PTR(events, handle, event);
    if (HASH_ADDED(event))
        return true;
    out_of_memory = true;
    if (event->owner) { /* which may be writing to it */
        disown(event->owner);
        return false;
    }
    user_event_drop(event->need.user);
    deallocate(event);
    return false;
}

void event_forget(cl_event handle)
{
    ASSERT_LOCKED();
    struct event *event = event_lookup(handle);
    if (event) {
        take_out(event);
        user_event_drop(event->need.user);
        deallocate(event);
    }
}

static void note_forgotten(const struct event *event)
{
    struct queue *queue = event->need.queue;
    if (queue && event->need.pos >= queue->forgotten.need.pos)
        queue->forgotten = (struct forgotten){event->handle, event->need};
    if (queue && !need_has_ended(&event->need))
        POKE(events_missing, true);
}

/* A record keeps its place when its handle is reused, so the oldest may be in use. It goes to the
 * back, and leaves only if it comes round again untouched. */
static struct event *evict(void)
{
    for (unsigned tries = 2 * HASH_COUNT(events); events && tries; tries--) {
        struct event *event = events;
        const struct user_event *user = event->need.user;
        HASH_DEL(events, event);
        if (!event->owner && event->usage.aging && !(user && !user->set && user->references)) {
            note_forgotten(event);
            return event;
        }
        if (!event->owner)
            event->usage.aging = true;
        put_in(event);
    }
    return NULL;
}

/* A full table reuses its records, so they never fragment the heap that the driver shares. */
static struct event *insert(cl_event handle)
{
    KEEP_ERRNO;
    struct event *event =
        HASH_COUNT(events) >= EVENTS_KEPT + owned + user_events_unset ? evict() : NULL;
    if (event)
        user_event_drop(event->need.user);
    else if (!(event = allocate(sizeof *event)))
        return NULL;
    event->handle = handle;
    event->owner = NULL;
    event->need.user = NULL;
    event_renew(event);
    event->usage.aging = true;
    return put_in(event) ? event : NULL;
}

static struct event *claim(cl_event handle)
{
    struct event *event = event_lookup(handle);
    if (event) {
        if (event->owner)
            disown(event->owner);
        user_event_drop(event->need.user);
        event->need.user = NULL;
        event_renew(event);
    } else if (!(event = insert(handle))) {
        return NULL;
    }
    return event;
}

/* A record for a call inside a call is gone too soon to own anything. */
struct event *event_claim(struct thread *self, cl_event handle)
{
    ASSERT_LOCKED();
    struct event *event = claim(handle);
    if (event && handle && self->outer == &thread_nobody) {
        struct own_event *slot = event->owner = event_slot(self, handle);
        disown(slot);
        owned++;
        slot->event = event;
        POKE(slot->handle, handle);
    }
    return event;
}

void event_recall(cl_event handle, struct queue *queue)
{
    ASSERT_LOCKED();
    struct need need = queue->forgotten.need;
    if (events_from_unknown_calls) {
        count_command(queue, false, NEVER); /* it came at some earlier position */
        need = queue_whole(queue);
    }
    if (events_from_unknown_calls || handle != queue->forgotten.handle)
        need.command = (struct command){&api_unknown, NULL, NULL};
    struct event *event = need.queue ? claim(handle) : NULL;
    if (event)
        event->need = need;
}

/* The records of released events would be mistaken for those of the unknown call's events. Any
 * that are still of use will be recalled. */
void events_expect_unknown_calls(void)
{
    ASSERT_LOCKED();
    if (atomic_exchange(&events_from_unknown_calls, true))
        return;
    events_missing = true;
    events_count_references();
    struct event *event, *next;
    HASH_ITER (hh, events, event, next) {
        if (event->owner)
            take_out(event); /* and not freed, since its owner may be writing to it */
        else if (!event->need.user)
            event_forget(event->handle);
    }
}

bool event_count_reference(struct event *event, int change)
{
    ASSERT_LOCKED();
    if (event->need.user)
        event->need.user->references += (unsigned)change;
    event->usage.retains += change;
    return event->usage.retains < 0;
}

void user_event_add(cl_event handle, cl_context context, call_site site)
{
    ASSERT_LOCKED();
    user_events_unset++;
    event_reference_users++;
    user_events_created++;
    struct event *event = claim(handle);
    struct user_event *user = event ? allocate(sizeof *user) : NULL;
    if (!user) {
        event_forget(handle);
        return;
    }
    *user = (struct user_event){.id = user_events_created,
                                .references = 1,
                                .links = 1,
                                .created_at = site,
                                .handle = handle,
                                .context = context};
    event->need =
        (struct need){.user = user, .command = {&api_rows[API_clCreateUserEvent], site, NULL}};
}

void user_event_set(struct user_event *user, cl_int status, call_site site)
{
    ASSERT_LOCKED();
    if (status < 0)
        user_events_failed = true;
    if (user_events_unset && (user || out_of_memory)) {
        user_events_unset--;
        event_reference_users--;
    }
    if (user) {
        user->set = true;
        user->status = status;
        user->set_at = site;
        gate_open(user);
    }
}
