#include "model/count.h"

void count_unordered(struct queue *queue)
{
    struct count *count = &queue->count;
    position until = count->unordered_until, pos = count->enqueued;
    while (until < pos && !atomic_compare_exchange_weak(&count->unordered_until, &until, pos))
        ;
}
