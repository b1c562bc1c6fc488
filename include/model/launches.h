/* A queue's recent kernel launches, for hang reports.
 *
 * Launches are numbered from 1 on each queue, and consecutive ones that are alike make one run.
 * Runs are written without the lock. So where threads share a queue a reader may see a mix of two,
 * and nothing is ever followed through their pointers. */
#ifndef CLAUTOFLUSH_MODEL_LAUNCHES_H
#define CLAUTOFLUSH_MODEL_LAUNCHES_H

#include "model/need.h"

struct range {
    cl_uint dims; /* 0 for clEnqueueTask */
    const size_t *offset, *global, *local;
};

struct run {
    _Atomic(cl_kernel) kernel;
    _Atomic uint64_t tag;
    _Atomic call_site site;
    _Atomic cl_uint dims;
    _Atomic size_t global[3], local[3]; /* 0 where the program gave none */
    _Atomic uint64_t first, last;       /* `first` is 0 if unused; `last` is NEVER while it grows */
};

#define RUNS_KEPT 16

struct launches {
    _Atomic(struct run *) current;
    atomic_uint oldest_next, newest_next;

    /* The oldest runs that are not known to have finished, and then the newest. */
    struct run runs[2 * RUNS_KEPT];
};

/* Kernels with the same tag are one kernel, created several times. */
void launches_tag_kernel(cl_kernel kernel, uint64_t tag);

void launches_init(struct launches *launches);

/* Begins a run at launch `number`, unless only the kernel's handle is new. The launches up to
 * `finished` are of no more interest. */
void launches_begin_run(struct launches *launches, uint64_t number, uint64_t finished,
                        cl_kernel kernel, call_site site, const struct range *range);

INLINE bool run_has_size(const struct run *run, const struct range *range, unsigned dim)
{
    return PEEK(run->global[dim]) == (range->global ? range->global[dim] : 0) &&
           PEEK(run->local[dim]) == (range->local ? range->local[dim] : 0);
}

INLINE bool run_has_shape(const struct run *run, call_site site, const struct range *range)
{
    if (PEEK(run->site) != site || PEEK(run->dims) != range->dims)
        return false;
    return run_has_size(run, range, 0) &&
           (LIKELY(range->dims < 2) ||
            (run_has_size(run, range, 1) && (range->dims < 3 || run_has_size(run, range, 2))));
}

INLINE bool launches_continue_run(const struct launches *launches, cl_kernel kernel, call_site site,
                                  const struct range *range)
{
    const struct run *run = PEEK(launches->current);
    return PEEK(run->kernel) == kernel && run_has_shape(run, site, range);
}

#endif
