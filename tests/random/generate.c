/* Makes a plan from a seed, by proposing random steps to plan_add. Each seed leaves out some kinds
 * of step: a program of few kinds reaches corners that an even mix seldom does. */
#include "plan.h"

#define MOST_CHOSEN (MAX_STEPS - MAX_USER_EVENTS)
#define MOST_LINKS 8

static const struct {
    unsigned weight, needs;
} kinds[OPS] = {
    [NEW_QUEUE] = {2, 0},
    [NEW_USER_EVENT] = {5, USER_EVENTS},
    [KERNEL] = {12, 0},
    [WRITE] = {5, 0},
    [READ] = {10, 0},
    [MAP] = {3, MAPS},
    [MARKER] = {4, 0},
    [BARRIER] = {3, 0},
    [LAST_RELEASE] = {2, QUEUE_RELEASES},
    [BAD_READ] = {2, BAD_CALLS},
    [FLUSH] = {4, 0},
    [RETAIN_RELEASE] = {1, 0},
    [FINISH] = {4, 0},
    [WAIT] = {5, 0},
    [POLL] = {4, POLLS},
    [POLL_TIMES] = {1, POLLS | PROFILING},
    [QUERY] = {2, 0},
    [CALLBACK] = {4, CALLBACKS},
    [SET] = {4, USER_EVENTS},
    [RELEASE_EVENT] = {5, 0},
    [SPIN] = {2, SPINS},
    [JOIN] = {3, CALLBACKS},
};

struct generator {
    struct plan plan;
    uint64_t state;
    unsigned weights[OPS], total;
    int contexts, queues;
};

/* Knuth's 64-bit linear congruence, of which only the high bits are any good. */
static int below(struct generator *g, unsigned limit)
{
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (int)(((g->state >> 32) * limit) >> 32);
}

static bool one_in(struct generator *g, unsigned odds)
{
    return below(g, odds) == 0;
}

static bool sometimes(struct generator *g, enum feature feature, unsigned odds)
{
    return one_in(g, odds) && g->plan.features & feature;
}

/* Often the latest, which makes chains. */
static int pick(struct generator *g, set steps)
{
    if (!steps)
        return NONE;
    int count = __builtin_popcountll(steps);
    for (int skip = one_in(g, 3) ? count - 1 : below(g, count); skip; skip--)
        steps &= steps - 1;
    return __builtin_ctzll(steps);
}

static set pick_events(struct generator *g, int context, int count)
{
    set events = 0, picked = 0;
    FOR_EACH (i, g->plan.events)
        events |= g->plan.steps[i].context == context ? ONE(i) : 0;
    for (; events && count; count--) {
        set from = events & g->plan.unset && one_in(g, 4) ? events & g->plan.unset : events;
        picked |= ONE(pick(g, from));
    }
    return picked;
}

static set objects_for(const struct plan *plan, enum op op)
{
    return op == SET    ? plan->unset
           : op == SPIN ? plan_steps(plan, READ)
           : op == JOIN ? plan_steps(plan, CALLBACK) << 1
                        : plan->events;
}

static struct step propose(struct generator *g, enum op op, bool in_callback)
{
    const struct plan *plan = &g->plan;
    struct step step = {.op = op, .queue = NONE, .object = NONE, .in_callback = in_callback};
    step.thread = below(g, plan->threads);
    step.context = below(g, g->contexts);
    step.out_of_order = op == NEW_QUEUE && sometimes(g, OUT_OF_ORDER, 3);
    step.fails = op == NEW_USER_EVENT && sometimes(g, FAILED_EVENTS, 8);
    if (op == WAIT)
        step.waits = pick_events(g, step.context, 1 + below(g, 3));
    if (op == CALLBACK && plan->features & CALLBACK_CHAINS && one_in(g, 2)) {
        step.links = 1 + below(g, MOST_LINKS);
        step.unflushed_from = sometimes(g, FORGOTTEN_FLUSHES, 2) ? 1 + below(g, step.links) : 0;
    }
    if (op > WAIT)
        step.object = pick(g, objects_for(plan, op));
    if (!takes_queue(&step) || (step.queue = pick(g, plan->queues)) == NONE)
        return step;

    bool transfers = op == WRITE || op == READ || op == MAP || op == BAD_READ;
    step.blocking = transfers && !in_callback && one_in(g, 3);
    step.opencl_1_1 = (op == MARKER || op == BARRIER) && sometimes(g, OPENCL_1_1, 3);
    step.no_event = step.opencl_1_1 ? op == BARRIER : op < LAST_RELEASE && one_in(g, 5);
    if (step.opencl_1_1 && plan->features & NULL_MARKERS && one_in(g, 2))
        step.no_event = true;
    if (op <= BAD_READ && op != LAST_RELEASE && !(step.opencl_1_1 && op == MARKER))
        step.waits = pick_events(g, plan->steps[step.queue].context, below(g, 3));
    return step;
}

/* The queues that a correct program flushes before this step: those of the events that it names,
 * unless the step is itself a flush of that queue and no other. */
static set producers(const struct plan *plan, const struct step *step)
{
    set events = step->waits, queues = 0, unflushed = 0;
    if (step->object != NONE && step->op != RELEASE_EVENT && step->op != JOIN)
        events |= ONE(step->object);
    FOR_EACH (i, events & ~plan->users) {
        int queue = plan->steps[i].queue;
        bool flushed = queue == step->queue || !(plan->queues & ONE(queue));
        FOR_EACH (j, plan_steps(plan, FLUSH))
            flushed |= j > i && plan->steps[j].queue == queue;
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it is a command */
        queues |= ONE(queue);
        unflushed |= flushed ? 0 : ONE(queue);
    }
    return step->op == WAIT && __builtin_popcountll(queues) == 1 ? 0 : unflushed;
}

static bool add(struct generator *g, struct step step)
{
    struct plan *plan = &g->plan;
    if (step.op == NEW_QUEUE && __builtin_popcountll(plan->queues) == g->queues)
        return false;
    if (!(plan->features & FORGOTTEN_FLUSHES)) {
        FOR_EACH (queue, producers(plan, &step))
            if (plan->count < MOST_CHOSEN)
                plan_add(plan, (struct step){.op = FLUSH, .queue = (int)queue, .object = NONE});
    }
    return plan->count < MOST_CHOSEN && plan_add(plan, step);
}

static void fill_callback(struct generator *g)
{
    static const enum op commands[] = {KERNEL, READ, MARKER, FLUSH};
    enum op op = sometimes(g, CALLBACK_SETS, 2)       ? SET
                 : sometimes(g, CALLBACK_ENQUEUES, 2) ? commands[below(g, 4)]
                                                      : NOTHING;
    if (!add(g, propose(g, op, true)))
        add(g, propose(g, NOTHING, true));
}

struct plan plan_generate(unsigned seed, unsigned features, int most_threads)
{
    struct generator generator = {.state = seed * 0x9e3779b97f4a7c15U}, *g = &generator;
    g->state ^= g->state >> 29;
    g->plan = plan_new(seed, features, 1 + below(g, most_threads));
    g->contexts = 1 + below(g, CONTEXTS);
    g->queues = 1 + below(g, MAX_QUEUES);
    for (enum op op = 0; op < OPS; op++) {
        bool left_out = op != NEW_QUEUE && one_in(g, 5);
        g->total += g->weights[op] = left_out || kinds[op].needs & ~features ? 0 : kinds[op].weight;
    }

    for (int i = 0; i < g->queues; i++)
        add(g, propose(g, NEW_QUEUE, false));
    int length = g->plan.count + 5 + below(g, MOST_CHOSEN - MAX_QUEUES - 4);
    for (int tries = 0; g->plan.count < length && tries < 10 * MAX_STEPS; tries++) {
        enum op op = 0;
        for (unsigned at = below(g, g->total); at >= g->weights[op]; op++)
            at -= g->weights[op];
        if (add(g, propose(g, op, false)) && op == CALLBACK)
            fill_callback(g);
    }
    plan_close(&g->plan);
    return g->plan;
}
