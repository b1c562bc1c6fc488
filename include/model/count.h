/* Counts the commands that the driver accepts. None of this needs the lock. */
#ifndef CLAUTOFLUSH_MODEL_COUNT_H
#define CLAUTOFLUSH_MODEL_COUNT_H

#include "model/queue.h"

/* Nothing is known of the order of the commands so far. */
void count_unordered(struct queue *queue);

/* Counts a command. Returns the count as it was. */
INLINE position count_next(struct queue *queue, bool is_launch)
{
    position before = queue->count.enqueued++;
    if (!is_launch)
        queue->count.others++;
    return before;
}

/* Counts a command, and returns its position. `before` is the count from before the driver's call.
 */
INLINE position count_command(struct queue *queue, bool is_launch, position before)
{
    position pos = count_next(queue, is_launch) + 1;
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
