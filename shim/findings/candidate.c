#include "findings/candidate.h"

#include "findings/ledger.h"
#include "os/lock.h"
#include "os/memory.h"

#define AWAIT_MS 5000

atomic_uint candidates_printing;
static struct condition printed;

struct candidate *candidate_new(const struct work *work, const struct command *call,
                                unsigned waiter, enum finding_kind kind)
{
    const struct need *need = &work->need;
    struct candidate *candidate = allocate(sizeof *candidate);
    if (!candidate)
        return NULL;
    struct finding finding = {kind,
                              {need->command.call->name, need->command.site, need->queue->id},
                              {call->call->name, call->site, waiter},
                              .kernel = work->kernel ? work->kernel : "",
                              .queue_created_at = ledger_of(need->queue)->created_at};
    *candidate = (struct candidate){.finding = finding, .need = *need};
    return candidate;
}

static void after_printing(struct job *job)
{
    deallocate(job);
    lock();
    if (candidates_printing && --candidates_printing == 0)
        lock_notify(&printed);
    unlock();
}

void candidates_report(struct candidate *candidates)
{
    for (const struct candidate *candidate = candidates; candidate; candidate = candidate->next) {
        finding_add(&candidate->finding);
        ledger_flush(candidate->need.queue, candidate->need.pos);
    }
    struct job *job = candidates && lock_jobs ? allocate(sizeof *job) : NULL;
    if (job) {
        job->run = after_printing;
        lock_defer(job);
        candidates_printing++;
    }
    candidates_drop(candidates);
}

void candidates_drop(struct candidate *candidates)
{
    struct candidate *candidate, *next;
    LL_FOREACH_SAFE (candidates, candidate, next)
        deallocate(candidate);
}

void await_printing_relocking(void)
{
    if (!candidates_printing)
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (candidates_printing && wait_relocking(&printed, deadline))
        ;
}

void candidates_after_fork(void)
{
    candidates_printing = 0;
}
