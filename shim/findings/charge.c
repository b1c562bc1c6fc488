#include "findings/charge.h"

#include "findings/ledger.h"
#include "kernels/kernels.h"
#include "os/lock.h"
#include "os/memory.h"

#define AWAIT_MS 5000

atomic_uint charges_printing;
static struct condition printed;

struct charge *charge_new(const struct need *need, const struct command *call, unsigned waiter,
                          enum finding_kind kind)
{
    struct charge *charge = allocate(sizeof *charge);
    if (!charge)
        return NULL;
    *charge =
        (struct charge){.finding = {kind,
                                    {need->command.call->name, need->command.site, need->queue->id},
                                    {call->call->name, call->site, waiter},
                                    .kernel = charge->kernel},
                        .need = *need};
    struct kernel_info kernel;
    kernels_describe(need->command.kernel, &kernel);
    memcpy(charge->kernel, kernel.name, sizeof charge->kernel);
    return charge;
}

static void after_printing(struct job *job)
{
    deallocate(job);
    lock();
    if (charges_printing && --charges_printing == 0)
        lock_notify(&printed);
    unlock();
}

void charges_convict(struct charge *charges)
{
    for (const struct charge *charge = charges; charge; charge = charge->next) {
        finding_add(&charge->finding);
        ledger_flush(charge->need.queue, charge->need.pos);
    }
    struct job *job = charges && lock_jobs ? allocate(sizeof *job) : NULL;
    if (job) {
        job->run = after_printing;
        lock_defer(job);
        charges_printing++;
    }
    charges_drop(charges);
}

void charges_drop(struct charge *charges)
{
    struct charge *charge, *next;
    LL_FOREACH_SAFE (charges, charge, next)
        deallocate(charge);
}

void await_printing_relocking(void)
{
    if (!charges_printing)
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (charges_printing && wait_relocking(&printed, deadline))
        ;
}

void charges_after_fork(void)
{
    charges_printing = 0;
}
