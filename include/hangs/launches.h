/* A queue's recent kernel launches, for hang reports.
 *
 * Launches are numbered from 1 on each queue, and consecutive ones that are alike make one run.
 * Runs are written without the lock. So where threads share a queue a reader may see a mix of two,
 * and nothing is ever followed through their pointers. */
#ifndef CLAUTOFLUSH_HANGS_LAUNCHES_H
#define CLAUTOFLUSH_HANGS_LAUNCHES_H

#include "model/need.h"

struct run {
    _Atomic(cl_kernel) kernel;
    _Atomic uintptr_t tag;   /* the kernel's, or else its handle */
    _Atomic uintptr_t shape; /* its signature, with the kernel's tag for its handle */
    _Atomic call_site site;
    _Atomic cl_uint dims;
    _Atomic size_t global[3], local[3]; /* 0 where the program gave none */
    _Atomic uint64_t first, last;       /* `first` is 0 if unused; `last` is NEVER while it grows */
};

#define RUNS_KEPT 16

struct launches {
    _Atomic uintptr_t signature; /* of the latest launch */
    _Atomic(struct run *) current;
    atomic_uint oldest_next, newest_next;

    /* The oldest runs that are not known to have finished, and then the newest. */
    struct run runs[2 * RUNS_KEPT];
};

struct queue;

/* The hooks for a new queue, and for a launch. */
void launches_open(struct queue *queue);
void launches_add(struct queue *queue, position pos, const struct launch *launch);

INLINE uintptr_t signature_add(uintptr_t signature, const size_t *sizes, unsigned dim)
{
    signature *= 0x5bd1e995;
    return sizes ? signature + sizes[dim] : signature;
}

/* A hash, since one comparison is quicker than nine. A collision would only merge two lines of a
 * report. */
INLINE uintptr_t launch_signature(cl_kernel kernel, call_site site, const struct range *range)
{
    uintptr_t signature = (uintptr_t)kernel * 0x1b873593 + (uintptr_t)site;
    if (LIKELY(range->dims == 1))
        return signature_add(signature_add(signature, range->global, 0), range->local, 0);
    for (unsigned dim = 0; dim < range->dims && range->dims <= 3; dim++)
        signature = signature_add(signature_add(signature, range->global, dim), range->local, dim);
    return signature;
}

#endif
