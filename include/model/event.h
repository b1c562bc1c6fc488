/* Event records, by handle. There is one table, with one rule:
 *
 *   A record stays until the driver reuses its handle, or until it is the oldest of EVENTS_KEPT.
 *   Only a thread's own events, and a user event that can still be set, are never too old.
 *
 * So a release need not be seen, and a program that leaks its events takes no more memory than one
 * that does not. An event that has left is not lost: the driver can name its queue, and
 * event_recall() then gives it a record again. */
#ifndef CLAUTOFLUSH_MODEL_EVENT_H
#define CLAUTOFLUSH_MODEL_EVENT_H

#include "model/thread.h"

#define EVENTS_KEPT 8192

struct event {
    cl_event handle;
    struct need need;
    struct own_event *owner;

    /* What the program has done with it. All is zero for a new event. */
    struct usage {
        int retains; /* beyond the first reference; counted while event_references_matter() */
        bool aging;  /* it has been the oldest once already */
        bool seen_ended;
        bool waited;        /* by clWaitForEvents */
        atomic_bool polled; /* the observers have been told of a query */
    } usage;
    NOTES(24);

    UT_hash_handle hh;
};

/* Counted even with no memory for a record. */
extern HIDDEN atomic_uint user_events_unset;
extern HIDDEN unsigned user_events_created;
extern HIDDEN atomic_bool user_events_failed;

/* The program may hold events that have no record, and that need a flush. */
extern HIDDEN atomic_bool events_missing;

/* The program can enqueue through a call that we do not wrap. */
extern HIDDEN atomic_bool events_from_unknown_calls;

extern HIDDEN atomic_uint event_reference_users;

/* Most programs have no use for reference counts, and then pay nothing for them. */
static inline bool event_references_matter(void)
{
    return PEEK(event_reference_users);
}

/* Makes them matter from now on. It needs no lock. */
void events_count_references(void);

/* A record for a new event, whose need the caller fills in; or NULL. It replaces what the handle
 * meant before, and becomes the calling thread's own. */
struct event *event_claim(struct thread *self, cl_event handle);

/* A thread owns the records of its latest events, one for each of its slots, and may use them
 * without the lock. They do not grow old, and no other thread replaces one while its event lives.
 */
INLINE struct own_event *event_slot(struct thread *self, cl_event handle)
{
    return &self->own_events[hash_pointers(&handle, sizeof handle) >> (32 - OWN_EVENT_BITS)];
}

INLINE struct event *event_own(struct thread *self, cl_event handle)
{
    const struct own_event *slot = event_slot(self, handle);
    if (!LIKELY(handle && PEEK(slot->handle) == handle))
        return NULL;
    if (!slot->event)
        __builtin_unreachable();
    return slot->event;
}

INLINE void event_renew(struct event *event)
{
    memset(&event->usage, 0, sizeof event->usage);
    event->notes = (__typeof__(event->notes)){0};
}

/* Whether the program knows the outcome of the event's command, since it has waited for it. */
static inline bool event_was_awaited(const struct event *event)
{
    const struct need *need = &event->need;
    return event->usage.waited || (need->queue && need->pos <= PEEK(need->queue->demand.waited));
}

void events_disown(struct thread *thread);

struct event *event_lookup(cl_event handle);

INLINE struct event *event_find(struct thread *self, cl_event handle)
{
    struct event *event = event_own(self, handle);
    return event ? event : event_lookup(handle);
}

struct event *event_next(const struct event *event); /* from NULL to NULL */
void event_forget(cl_event handle);

/* The driver says that this event, which has no record, belongs to this queue. */
void event_recall(cl_event handle, struct queue *queue);

void events_expect_unknown_calls(void);

/* The program retains or releases the event. Returns whether it has no reference left. */
bool event_count_reference(struct event *event, int change);

void user_event_add(cl_event handle, cl_context context, call_site site);

/* The driver is about to be given a status for it, or has answered. `user` may be NULL. */
static inline void user_event_expect(struct user_event *user, bool being_set)
{
    if (user)
        user->being_set = being_set;
}

/* The driver has accepted the status. `user` is NULL if the event has no record. */
void user_event_set(struct user_event *user, cl_int status, call_site site);

#endif
