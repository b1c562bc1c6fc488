/* Notes each launch. The common cases call nothing, so that they need save no registers. */
#include "hangs/launches.h"

#include <stdlib.h>

#include "hangs/notes.h"
#include "kernels/tags.h"
#include "model/count.h"

struct launches launches_unread;

/* These stand in for a queue's counters until it needs some. They stay empty. */
static struct launch_counter no_counters[COUNTER_SLOTS];

/* A queue's record may have served an earlier queue, whose launches all count as ended by now. */
void launches_open(struct queue *queue)
{
    KEEP_ERRNO;
    if (launches_of(queue))
        return;
    struct launches *launches = calloc(1, sizeof *launches);
    launches = queue_notes(queue)->launches = launches ? launches : &launches_unread;
    launches->counters = no_counters;
}

INLINE void keep_sizes(struct kept_launch *kept, const struct range *range, unsigned dims)
{
    POKE(kept->global[0], LIKELY(range->global) ? range->global[0] : 0);
    POKE(kept->local[0], LIKELY(range->local) ? range->local[0] : 0);
    for (unsigned dim = 1; dim < dims && range->global; dim++)
        POKE(kept->global[dim], range->global[dim]);
    for (unsigned dim = 1; dim < dims && range->local; dim++)
        POKE(kept->local[dim], range->local[dim]);
}

/* Each number of dimensions gets code of its own, with no loop. clEnqueueTask has none. */
INLINE void keep(struct kept_launch *kept, uintptr_t tag, const struct launch *launch)
{
    struct range range = launch->range;
    POKE(kept->tag, tag);
    POKE(kept->site, launch->site);
    POKE(kept->dims, range.dims);
    if (LIKELY(range.dims == 1))
        keep_sizes(kept, &range, 1);
    else if (range.dims == 2)
        keep_sizes(kept, &range, 2);
    else if (range.dims == 3)
        keep_sizes(kept, &range, 3);
}

INLINE struct launch_counter *counter_home(struct launch_counter *counters, uintptr_t tag)
{
    return &counters[tag >> (8 * sizeof tag - COUNTER_BITS)];
}

INLINE void count(struct launch_counter *counter, position pos, const struct launch *launch,
                  position finished)
{
    if (LIKELY(PEEK(counter->last) > finished)) {
        POKE(counter->count, PEEK(counter->count) + 1);
    } else {
        POKE(counter->site, launch->site);
        POKE(counter->first, pos);
        POKE(counter->count, 1);
    }
    POKE(counter->last, pos);
}

/* The kernel's counter if it has one; or else one that is free, or NULL. */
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

static NOINLINE void count_slowly(struct queue *queue, position pos, const struct launch *launch,
                                  uintptr_t tag)
{
    struct launches *launches = launches_of(queue);
    if (launches && launches->counters == no_counters) {
        KEEP_ERRNO;
        struct launch_counter *none = no_counters, *made = calloc(COUNTER_SLOTS, sizeof *made);
        if (made && !atomic_compare_exchange_strong(&launches->counters, &none, made))
            free(made);
    }
    if (!launches || launches->counters == no_counters)
        return;
    position finished = PEEK(queue->demand.finished);
    struct launch_counter *counter = find_counter(launches->counters, tag, finished);
    if (counter) {
        POKE(counter->tag, tag);
        count(counter, pos, launch, finished);
    }
}

INLINE void add(struct queue *queue, position pos, const struct launch *launch, uintptr_t tag)
{
    struct launches *launches = queue_notes(queue)->launches;
    position finished = PEEK(queue->demand.finished);
    struct kept_launch *kept = &launches->ring[count_launches(queue, pos) % LAUNCHES_KEPT];
    if (PEEK(kept->pos) <= finished) {
        POKE(kept->pos, pos);
        keep(kept, tag, launch);
        return;
    }
    struct launch_counter *counter = counter_home(launches->counters, tag);
    if (LIKELY(PEEK(counter->tag) == tag) || PEEK((++counter)->tag) == tag)
        count(counter, pos, launch, finished);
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
    if (LIKELY(PEEK(slot->kernel) == launch->kernel) || PEEK((++slot)->kernel) == launch->kernel)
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
    struct launch_counter *counter = find_counter(launches->counters, tag, 0);
    if (counter && PEEK(counter->tag) == tag && PEEK(counter->count) && !--counter->count)
        POKE(counter->last, 0);
}
