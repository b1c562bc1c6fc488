/* Counts the commands that the driver accepts. None of this needs the lock. */
#ifndef CLAUTOFLUSH_MODEL_COUNT_H
#define CLAUTOFLUSH_MODEL_COUNT_H

#include "model/queue.h"

/* Nothing is known of the order of the commands so far. */
void count_unordered(struct queue *queue);

/* Returns the command's position. `before` is the queue's count from before the driver's call. */
INLINE position count_command(struct queue *queue, bool is_launch, position before)
{
    position pos = ++queue->count.enqueued;
    if (!is_launch)
        queue->count.others++;
    if (!LIKELY(pos == before + 1))
        count_unordered(queue);
    return pos;
}

/* The number of launches up to a command that has just been counted. */
INLINE uint64_t count_launches(const struct queue *queue, position pos)
{
    return pos - PEEK(queue->count.others);
}

#endif
