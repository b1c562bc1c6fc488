#include "model/count.h"

void count_unordered(struct queue *queue)
{
    raise_to(&queue->count.unordered_until, queue->count.enqueued);
}
