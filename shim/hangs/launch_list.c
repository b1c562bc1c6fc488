/* Lists, for a diagnosis, the kernels that are not known to have ended. */
#include <stdlib.h>

#include "hangs/search.h"

/* While the list is this short, one kernel may have a line for each of its sites and sizes. */
#define MOST_DETAILED_LINES 8

/* The launches to list: those of a queue after one position, and up to another. */
struct span {
    const struct queue *queue;
    const struct launches *launches;
    position after, until;
};

/* A handle stands in for a tag that was not known. If it has a tag by now, it has been reused. */
static void describe(uintptr_t tag, struct kernel_info *kernel)
{
    bool is_reused = !(tag & 1) && kernels_tag_of((cl_kernel)tag) != tag;
    kernels_describe(is_reused ? NULL : (const void *)tag, kernel);
}

struct step launch_step(const struct kept_launch *kept, unsigned queue)
{
    cl_uint dims = PEEK(kept->dims);
    enum api_call call = dims ? API_clEnqueueNDRangeKernel : API_clEnqueueTask;
    struct step step = {{&api_rows[call], PEEK(kept->site), NULL},
                        queue,
                        .tag = PEEK(kept->tag),
                        .first = PEEK(kept->pos),
                        .launches = 1};
    describe(step.tag, &step.kernel);
    for (unsigned i = 0; i < dims && dims <= 3; i++) {
        step.global[i] = PEEK(kept->global[0]) ? PEEK(kept->global[i]) : 0;
        step.local[i] = PEEK(kept->local[0]) ? PEEK(kept->local[i]) : 0;
    }
    return step;
}

void launch_describe(const struct queue *queue, position pos, const struct command *command,
                     struct kernel_info *kernel)
{
    const struct launches *launches = command->kernel && queue ? launches_of(queue) : NULL;
    kernels_describe(command->kernel, kernel);
    for (unsigned i = 0; launches && i < LAUNCHES_KEPT; i++)
        if (PEEK(launches->ring[i].pos) == pos && PEEK(launches->ring[i].site) == command->site)
            describe(PEEK(launches->ring[i].tag), kernel);
}

static bool is_alike(const struct step *one, const struct step *other)
{
    return one->command.site == other->command.site &&
           !memcmp(one->global, other->global, sizeof one->global) &&
           !memcmp(one->local, other->local, sizeof one->local);
}

/* Returns how many launches that has added to the list. `from` is this queue's first line. */
static uint64_t add_line(struct diagnosis *found, unsigned from, const struct step *step,
                         bool by_kernel)
{
    for (struct step *line = found->kernels + from; line < found->kernels + found->kernel_count;
         line++) {
        if (line->tag != step->tag || !(by_kernel || is_alike(line, step)))
            continue;
        uint64_t launches = line->launches + step->launches;
        bool may_differ = line->may_differ || step->may_differ || !is_alike(line, step);
        if (step->first < line->first)
            *line = *step;
        line->launches = launches;
        line->may_differ = may_differ;
        return step->launches;
    }
    if (found->kernel_count == HANG_KERNELS)
        return 0;
    found->kernels[found->kernel_count++] = *step;
    return step->launches;
}

static uint64_t add_ring(struct diagnosis *found, unsigned from, const struct span *span,
                         bool by_kernel)
{
    uint64_t listed = 0;
    for (unsigned i = 0; i < LAUNCHES_KEPT; i++) {
        struct step step = launch_step(&span->launches->ring[i], span->queue->id);
        if (step.first > span->after && step.first <= span->until)
            listed += add_line(found, from, &step, by_kernel);
    }
    return listed;
}

/* Only a counter's first and last launches have known positions. If it reaches outside the span,
 * they are all that can be counted; and if it reaches out at both ends, it is a `doubtful` one. */
static uint64_t add_counters(struct diagnosis *found, unsigned from, const struct span *span,
                             bool doubtful)
{
    uint64_t listed = 0;
    const struct launch_counter *counters = span->launches->counters;
    for (unsigned i = 0; i < COUNTER_SLOTS; i++) {
        position first = PEEK(counters[i].first), last = PEEK(counters[i].last);
        bool has_first = first > span->after, has_last = last <= span->until;
        if (last <= span->after || first > span->until || doubtful == (has_first || has_last))
            continue;
        struct step step = {{&api_rows[API_clEnqueueNDRangeKernel], PEEK(counters[i].site), NULL},
                            span->queue->id,
                            .tag = PEEK(counters[i].tag),
                            .first = has_first ? first : last,
                            .launches = has_first && has_last ? PEEK(counters[i].count) : !doubtful,
                            .may_differ = first != last};
        describe(step.tag, &step.kernel);
        listed += add_line(found, from, &step, true);
    }
    return listed;
}

static int by_first_launch(const void *one, const void *other)
{
    position a = ((const struct step *)one)->first, b = ((const struct step *)other)->first;
    return (a > b) - (a < b);
}

/* Returns how many of the span's `total` launches the list counts. */
static uint64_t add_span(struct diagnosis *found, const struct span *span, uint64_t total)
{
    unsigned from = found->kernel_count;
    uint64_t listed = add_ring(found, from, span, false);
    if (listed < total || found->kernel_count - from > MOST_DETAILED_LINES) {
        found->kernel_count = from;
        listed = add_ring(found, from, span, true) + add_counters(found, from, span, false);
    }
    if (listed < total)
        add_counters(found, from, span, true);
    qsort(found->kernels + from, found->kernel_count - from, sizeof *found->kernels,
          by_first_launch);
    return listed;
}

uint64_t launch_list_add(struct diagnosis *found, const struct need *need)
{
    const struct queue *queue = need->queue;
    struct span span = {queue, launches_of(queue), queue->demand.finished, need->pos};
    uint64_t ended = queue->demand.finished_launches;
    uint64_t total = need->launches > ended ? need->launches - ended : 0;
    uint64_t listed = span.launches && total ? add_span(found, &span, total) : 0;

    /* Serial mode knows of launches that have ended and that the model still counts. */
    if (listed > total || (options.mode == MODE_SERIAL && span.launches))
        total = listed;
    found->launches += total;
    found->launches_left_out += total - listed;
    return total;
}
