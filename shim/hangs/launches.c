/* Notes each launch. The common cases call nothing, so that they need save no registers. */
#include "hangs/launches.h"

#include <stdlib.h>

#include "hangs/notes.h"
#include "kernels/tags.h"
#include "model/count.h"

/* A queue's record may have served an earlier queue, whose launches all count as ended by now. */
void launches_open(struct queue *queue)
{
    KEEP_ERRNO;
    if (!launches_of(queue))
        queue_notes(queue)->launches = calloc(1, sizeof(struct launches));
}

INLINE void copy_sizes(_Atomic size_t to[3], const size_t *from, size_t dims)
{
    if (!from) {
        POKE(to[0], 0);
        return;
    }
    POKE(to[0], from[0]);
    if (dims > 1)
        POKE(to[1], from[1]);
    if (dims > 2)
        POKE(to[2], from[2]);
}

/* clEnqueueTask has no sizes. */
INLINE void keep(struct kept_launch *kept, uintptr_t tag, const struct launch *launch)
{
    struct range range = launch->range;
    POKE(kept->tag, tag);
    POKE(kept->site, launch->site);
    POKE(kept->dims, range.dims);
    if (LIKELY(range.dims == 1)) {
        copy_sizes(kept->global, range.global, 1);
        copy_sizes(kept->local, range.local, 1);
    } else if (range.dims == 2) {
        copy_sizes(kept->global, range.global, 2);
        copy_sizes(kept->local, range.local, 2);
    } else if (range.dims == 3) {
        copy_sizes(kept->global, range.global, 3);
        copy_sizes(kept->local, range.local, 3);
    }
}

INLINE struct launch_counter *counter_home(struct launch_counter *counters, uintptr_t tag)
{
    return &counters[tag / 2 % KERNELS_COUNTED];
}

INLINE void count(struct launch_counter *counter, position pos)
{
    POKE(counter->count, PEEK(counter->count) + 1);
    POKE(counter->last, pos);
}

/* The kernel's counter if it is in use; or else one that is free, or NULL. */
static struct launch_counter *find_counter(struct launch_counter *counters, uintptr_t tag,
                                           position finished)
{
    struct launch_counter *home = counter_home(counters, tag), *unused = NULL;
    for (struct launch_counter *counter = home; counter < home + COUNTER_PROBES; counter++) {
        uintptr_t held = PEEK(counter->tag);
        if (held == tag)
            return counter;
        if (!unused && PEEK(counter->last) <= finished)
            unused = counter;
        if (!held)
            break;
    }
    return unused;
}

static NOINLINE void make_counters(struct launches *launches)
{
    KEEP_ERRNO;
    struct launch_counter *none = NULL, *made = calloc(COUNTER_SLOTS, sizeof *made);
    if (!atomic_compare_exchange_strong(&launches->counters, &none, made))
        free(made);
}

static NOINLINE void count_slowly(struct queue *queue, position pos, const struct launch *launch,
                                  uintptr_t tag)
{
    struct launches *launches = launches_of(queue);
    position finished = PEEK(queue->demand.finished);
    if (!launches->counters)
        make_counters(launches);
    struct launch_counter *counter =
        launches->counters ? find_counter(launches->counters, tag, finished) : NULL;
    if (!counter)
        return;
    if (PEEK(counter->last) <= finished) {
        POKE(counter->tag, tag);
        POKE(counter->site, launch->site);
        POKE(counter->first, pos);
        POKE(counter->count, 0);
    }
    count(counter, pos);
}

INLINE void add(struct queue *queue, position pos, const struct launch *launch, uintptr_t tag)
{
    struct launches *launches = launches_of(queue);
    if (!LIKELY(launches))
        return;
    position finished = PEEK(queue->demand.finished);
    struct kept_launch *kept = &launches->ring[count_launches(queue, pos) % LAUNCHES_KEPT];
    if (PEEK(kept->pos) <= finished) {
        POKE(kept->pos, pos);
        keep(kept, tag, launch);
        return;
    }
    struct launch_counter *counters =
        atomic_load_explicit(&launches->counters, memory_order_acquire);
    struct launch_counter *counter = counters ? counter_home(counters, tag) : NULL;
    if (LIKELY(counter && PEEK(counter->tag) == tag && PEEK(counter->last) > finished))
        count(counter, pos);
    else
        count_slowly(queue, pos, launch, tag);
}

static NOINLINE void add_slowly(struct queue *queue, position pos, const struct launch *launch)
{
    add(queue, pos, launch, kernels_tag_of(launch->kernel));
}

void launches_add(struct queue *queue, position pos, const struct launch *launch)
{
    const struct tag_slot *slot = tag_home(launch->kernel);
    if (LIKELY(PEEK(slot->kernel) == launch->kernel))
        add(queue, pos, launch, PEEK(slot->tag));
    else
        add_slowly(queue, pos, launch);
}

/* Some drivers run the kernel inside the enqueue, before the queue's record has heard of it. */
void launches_note_in_thread(const struct launch *launch)
{
    keep(&thread_notes(thread_self)->launch, kernels_tag_of(launch->kernel), launch);
}

/* On an out-of-order queue, the model does not record that a single command has ended. */
void launches_remove(const struct need *ended)
{
    struct launches *launches = ended ? launches_of(ended->queue) : NULL;
    if (!launches || need_has_ended(ended))
        return;
    for (struct kept_launch *kept = launches->ring; kept < launches->ring + LAUNCHES_KEPT; kept++) {
        if (PEEK(kept->pos) == ended->pos) {
            POKE(kept->pos, 0);
            return;
        }
    }
    uintptr_t tag = PEEK(thread_notes(thread_self)->launch.tag);
    struct launch_counter *counter =
        launches->counters ? find_counter(launches->counters, tag, 0) : NULL;
    if (counter && PEEK(counter->tag) == tag && PEEK(counter->count) && !--counter->count)
        POKE(counter->last, 0);
}
