/* Shrinks a failing plan, one edit at a time. Steps keep their numbers. */
#include "plan.h"

static const struct step blank = {.op = NOTHING, .queue = NONE, .object = NONE};

static int size(const struct plan *plan)
{
    int total = 0;
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)
        total += 8 * (step->op != NOTHING || step->in_callback) + (step->thread != 0) +
                 __builtin_popcountll(step->waits) + step->out_of_order + step->fails +
                 step->blocking + step->in_callback + (step->links != 0);
    return total;
}

/* Replaces steps `from` to `to`, and drops whatever is no longer valid. */
static struct plan edit(const struct plan *plan, int from, int to, struct step replacement)
{
    struct plan edited = plan_new(plan->seed, plan->features, plan->threads);
    for (int i = 0; i < plan->chosen; i++)
        if (!plan_add(&edited, i >= from && i <= to ? replacement : plan->steps[i]))
            plan_add(&edited, blank);
    plan_close(&edited);
    return edited;
}

struct plan plan_without(const struct plan *plan, int index)
{
    struct step replacement = blank;
    replacement.in_callback = plan->steps[index].in_callback;
    return edit(plan, index, index, replacement);
}

struct reduction {
    struct plan plan;
    bool (*fails)(const struct plan *);
};

static void try(struct reduction *r, int from, int to, struct step replacement)
{
    struct plan edited = edit(&r->plan, from, to, replacement);
    if (size(&edited) < size(&r->plan) && r->fails(&edited))
        r->plan = edited;
}

#define TRY_WITH(r, i, change)                                                                     \
    do {                                                                                           \
        struct step step = (r)->plan.steps[i];                                                     \
        step.change;                                                                               \
        try(r, i, i, step);                                                                        \
    } while (0)

struct plan plan_reduce(struct plan plan, bool (*fails)(const struct plan *))
{
    struct reduction r = {plan, fails};
    for (int before = 0; before != size(&r.plan);) {
        before = size(&r.plan);
        for (int span = 16; span; span /= 2)
            for (int last = plan.chosen - 1; last >= 0; last -= span)
                try(&r, last - span + 1, last, blank);
        for (int i = 0; i < plan.chosen; i++) {
            FOR_EACH (event, r.plan.steps[i].waits)
                TRY_WITH(&r, i, waits &= ~ONE(event));
            TRY_WITH(&r, i, thread = 0);
            TRY_WITH(&r, i, out_of_order = false);
            TRY_WITH(&r, i, fails = false);
            TRY_WITH(&r, i, blocking = false);
            TRY_WITH(&r, i, in_callback = false);
            TRY_WITH(&r, i, links = step.unflushed_from = 0);
        }
    }
    return r.plan;
}
