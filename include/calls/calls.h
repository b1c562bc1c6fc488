/* What each OpenCL call means. Call these unlocked, inside the call's bracket: `self` is the
 * calling thread's record, which notes the call. */
#ifndef CLAUTOFLUSH_CALLS_CALLS_H
#define CLAUTOFLUSH_CALLS_CALLS_H

#include "model/demand.h"
#include "model/event.h"
#include "model/thread.h"

#define COMMAND_ROW(...)
#define MAP(...)
#define WATCH(...)
#define USES(...)
#define CALL(type, name, linkage, kind, params, ...)                                               \
    type on_##name(struct thread *self, LIST params);
#include "loader/api_table.h"

struct queue *queue_find_uncached(struct thread *self, cl_command_queue handle);

/* The live record, or NULL. The cache needs no invalidation: a record says which handle it stands
 * for now. */
INLINE struct queue *queue_find(struct thread *self, cl_command_queue handle)
{
    struct queue *queue = self->queues[0];
    return LIKELY(handle && PEEK(queue->handle) == handle) ? queue
                                                           : queue_find_uncached(self, handle);
}

void queue_recycle_unlocked(struct queue *queue);

INLINE void queue_end_plain(struct queue *queue, position flushed)
{
    if (!submission_end_plain(queue, flushed))
        queue_recycle_unlocked(queue);
}

void events_recall_missing(const struct thread *self, cl_uint count, const cl_event *events);

/* Gives a record to each of these events that has none, if any could need one. */
static inline void events_recall(const struct thread *self, cl_uint count, const cl_event *events)
{
    if (PEEK(events_missing))
        events_recall_missing(self, count, events);
}

/* A query of a command buffer's state stands for one of its latest enqueue's status. These two go
 * around the driver's call for either. The first demands the command, and returns whether the
 * program has waited for it already. The second may change the status that the program is told. */
bool query_begin(struct thread *self, cl_event handle, bool is_event);
void query_end(struct thread *self, cl_event handle, cl_int *status, bool may_change);

/* The program is about to release a memory object, which may have a destructor callback. */
void destructors_note_release(cl_mem object);

/* Gives the calling thread its first record, which is dropped when it ends. Returns NULL if memory
 * has run out. */
struct thread *thread_enrol(void);

/* Arranges to notice the calling thread's end, whether or not it has a record. */
void thread_follow(void);

#endif
