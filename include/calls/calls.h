/* What each OpenCL call means. Call these unlocked, inside the call's bracket: `self` is the
 * calling thread's record, which notes the call. */
#ifndef CLAUTOFLUSH_CALLS_CALLS_H
#define CLAUTOFLUSH_CALLS_CALLS_H

#include "model/event.h"
#include "model/thread.h"

#define COMMAND_ROW(...)
#define MAP(...)
#define WATCH(...)
#define USES(...)
#define CALL(type, name, linkage, kind, params, ...)                                               \
    type on_##name(struct thread *self, LIST params);
#include "loader/api_table.h"

/* The entries that lookups by address hand out. entry/ sets this before any call comes. */
extern HIDDEN const union api *extension_entries;

struct queue *queue_find_uncached(struct thread *self, cl_command_queue handle);

/* The live record, or NULL. The cache needs no invalidation: a record says which handle it stands
 * for now. */
static inline struct queue *queue_find(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = self->queues[0];
    return LIKELY(handle && PEEK(queue->handle) == handle) ? queue
                                                           : queue_find_uncached(self, handle);
}

void events_recall_missing(cl_uint count, const cl_event *events);

/* Gives a record to each of these events that has none, if any could need one. */
static inline void events_recall(cl_uint count, const cl_event *events)
{
    if (PEEK(events_missing))
        events_recall_missing(count, events);
}

#endif
