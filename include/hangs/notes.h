/* What the hang watch keeps in the model's records. Times are those of watch_now(). */
#ifndef CLAUTOFLUSH_HANGS_NOTES_H
#define CLAUTOFLUSH_HANGS_NOTES_H

#include "hangs/launches.h"
#include "model/callback.h"
#include "model/event.h"
#include "observers/observers.h"

/* How long something has been seen to last, and what has been said of it. */
struct stopwatch {
    uint64_t since_ms;
    unsigned alarm; /* The number of the alarm that covers it, or 0. */
    bool running;
    bool shares_alarm; /* That alarm was raised for something else. */
    bool called_slow;  /* It has had a "slow" message. */
};

/* A thread's queries that may be a polling loop. */
struct poll_run {
    struct stopwatch stopwatch;
    unsigned count;
};

struct thread_notes {
    struct stopwatch stopwatch; /* of its present call */
    const struct api_row *timed_call;

    /* The thread's counts of calls and of progress, as the watch last saw them. */
    unsigned calls_sampled;
    uint64_t progress_sampled;

    /* poll.c: its count of progress at its last query, and when a query found that it had risen. */
    uint64_t progress_at_poll, progress_ms;
    struct poll_run on_fresh_markers, on_ended_event;
    const struct event *last_polled;
    unsigned last_poll_call; /* The thread's count of calls at that query. */

    struct kept_launch launch; /* In serial mode, the one that it is making. */
};

struct queue_notes {
    struct launches *launches;

    /* progress.c: how much of the queue had been seen to end, and when that last rose. */
    position finished_sampled;
    uint64_t progress_ms;

    /* Out of order, only callbacks show progress, and only to a wait for that much of the queue. */
    position progress_pos;
    position called_back; /* The earliest command whose callback has ended since the sample. */

    position seen_to_fail; /* The latest command that a wait or a query has shown as failed. */
};

struct callback_notes {
    struct stopwatch stopwatch;
    bool seen_running;         /* The stopwatch times its run, and no longer the wait for it. */
    atomic_bool has_own_alarm; /* This may be read without the lock. */
};

DEFINE_NOTES(thread_notes, struct thread_notes, struct thread, HANGS_NOTES)
DEFINE_NOTES(queue_notes, struct queue_notes, struct queue, HANGS_NOTES)
DEFINE_NOTES(callback_notes, struct callback_notes, struct callback, HANGS_NOTES)
DEFINE_NOTES(poll_run_of, struct poll_run, struct event, HANGS_NOTES)

/* NULL when memory has run out. */
static inline struct launches *launches_of(const struct queue *queue)
{
    struct launches *launches = queue_notes(queue)->launches;
    return launches == &launches_unread ? NULL : launches;
}

#endif
