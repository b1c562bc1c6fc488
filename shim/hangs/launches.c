#include "hangs/launches.h"

#include "hangs/notes.h"
#include "kernels/kernels.h"
#include "model/count.h"
#include "os/memory.h"

void launches_open(struct queue *queue)
{
    struct launches *launches = launches_of(queue);
    if (!launches && !(launches = queue_notes(queue)->launches = allocate(sizeof *launches)))
        return;
    POKE(launches->oldest_next, 0);
    POKE(launches->newest_next, 0);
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

void launches_add(struct queue *queue, position pos, const struct launch *launch)
{
    struct launches *launches = launches_of(queue);
    cl_kernel kernel = launch->kernel;
    call_site site = launch->site;
    const struct range *range = &launch->range;
    uintptr_t signature = launch_signature(kernel, site, range);
    if (!launches || signature == PEEK(launches->signature))
        return;
    POKE(launches->signature, signature);
    uintptr_t tag = kernels_tag_of(kernel);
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
