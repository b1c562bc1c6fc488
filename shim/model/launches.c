#include "model/launches.h"

#include "model/count.h"

/* The latest kernels. One that another has displaced only makes for shorter runs. */
static struct tagged {
    _Atomic(cl_kernel) kernel;
    _Atomic uintptr_t tag;
} tagged[256];

static struct tagged *slot_of(cl_kernel kernel)
{
    return &tagged[hash_pointers(&kernel, sizeof kernel) % COUNT(tagged)];
}

void launches_tag_kernel(cl_kernel kernel, uint64_t tag)
{
    POKE(slot_of(kernel)->kernel, kernel);
    POKE(slot_of(kernel)->tag, (uintptr_t)tag);
}

void launches_init(struct launches *launches)
{
    POKE(launches->signature, 0);
    POKE(launches->current, &launches->runs[COUNT(launches->runs) - 1]);
    for (struct run *run = launches->runs; run < launches->runs + COUNT(launches->runs); run++) {
        POKE(run->shape, 0);
        POKE(run->first, 0);
        POKE(run->last, 0);
    }
}

static struct run *next_run(struct launches *launches, uint64_t finished)
{
    unsigned index = PEEK(launches->oldest_next);
    if (PEEK(launches->runs[index].last) <= finished) {
        POKE(launches->oldest_next, (index + 1) % RUNS_KEPT);
        return &launches->runs[index];
    }
    index = PEEK(launches->newest_next);
    POKE(launches->newest_next, (index + 1) % RUNS_KEPT);
    return &launches->runs[RUNS_KEPT + index];
}

void launches_begin_run(struct queue *queue, position pos, cl_kernel kernel, call_site site,
                        const struct range *range)
{
    struct launches *launches = &queue->launches;
    POKE(launches->signature, launch_signature(kernel, site, range));
    const struct tagged *slot = slot_of(kernel);
    uintptr_t tag = PEEK(slot->kernel) == kernel ? PEEK(slot->tag) : (uintptr_t)kernel;
    uintptr_t shape = launch_signature((cl_kernel)tag, site, range);
    struct run *run = PEEK(launches->current);
    if (shape == PEEK(run->shape)) {
        POKE(run->kernel, kernel);
        return;
    }

    uint64_t number = count_launches(queue, pos);
    POKE(run->last, number - 1);
    run = next_run(launches, PEEK(queue->demand.finished_launches));
    POKE(run->tag, tag);
    POKE(run->shape, shape);
    POKE(run->kernel, kernel);
    POKE(run->site, site);
    POKE(run->dims, range->dims);
    for (unsigned dim = 0; dim < range->dims && dim < 3; dim++) {
        POKE(run->global[dim], range->global ? range->global[dim] : 0);
        POKE(run->local[dim], range->local ? range->local[dim] : 0);
    }
    POKE(run->first, number);
    POKE(run->last, NEVER);
    POKE(launches->current, run);
}
