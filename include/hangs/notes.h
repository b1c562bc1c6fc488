/* What the hang watch keeps in the model's records. Times are on its own clock. */
#ifndef CLAUTOFLUSH_HANGS_NOTES_H
#define CLAUTOFLUSH_HANGS_NOTES_H

#include "hangs/launches.h"
#include "model/callback.h"
#include "model/event.h"
#include "observers/observers.h"

/* How long something has been seen to last. */
struct stopwatch {
    bool running, reported;
    uint64_t since_ms;
};

/* Polls in a row. */
struct streak {
    unsigned count;
    bool reported;
    uint64_t since_ms;
};

struct thread_notes {
    unsigned calls_sampled;
    struct stopwatch stopwatch;
    const struct api_row *timed_call;
    uint64_t progress_sampled, progress_timed; /* what the watch, and its last poll, saw of that */
    uint64_t progress_ms;
    struct streak fresh_polls, ended_polls;
    const struct event *last_polled; /* and the number of that call */
    unsigned last_poll_call;
};

struct queue_notes {
    struct launches *launches; /* NULL when memory has run out */
};

struct callback_notes {
    struct stopwatch stopwatch;
    bool seen_running;
    atomic_bool announced; /* it has had a report of its own */
    uint64_t announced_since_ms;
};

DEFINE_NOTES(thread_notes, struct thread_notes, struct thread, HANGS_NOTES)
DEFINE_NOTES(queue_notes, struct queue_notes, struct queue, HANGS_NOTES)
DEFINE_NOTES(callback_notes, struct callback_notes, struct callback, HANGS_NOTES)
DEFINE_NOTES(streak_of, struct streak, struct event, HANGS_NOTES)

static inline struct launches *launches_of(const struct queue *queue)
{
    return queue_notes(queue)->launches;
}

#endif
