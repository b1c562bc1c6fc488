/* Which steps keep a plan valid and sure to end.
 *
 * The order of the steps is one schedule that ends. A step that would block there on a closed user
 * event is *pending*: its thread gets no more steps, and nothing may wait for it, until the event
 * opens. Threads otherwise run freely, with one restraint: a command that brings gates to a queue
 * comes after the queue's earlier steps, or it could get ahead of one that its own gate waits for.
 * A pending step cannot be waited for, so it takes on the gates of whatever joins its queue. */
#include "plan.h"

struct plan plan_new(unsigned seed, unsigned features, int threads)
{
    return (struct plan){.seed = seed, .features = features, .threads = threads};
}

#define SELECT(plan, condition)                                                                    \
    set found = 0;                                                                                 \
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)          \
        found |= (condition) ? ONE(step - plan->steps) : 0;                                        \
    return found

set plan_steps(const struct plan *plan, enum op op)
{
    SELECT(plan, step->op == op);
}

set plan_commands(const struct plan *plan, int queue)
{
    SELECT(plan, step->queue == queue && is_command(step));
}

static set on_queue(const struct plan *plan, int queue)
{
    SELECT(plan, step->queue == queue && takes_queue(step));
}

static set uses_of(const struct plan *plan, int event)
{
    SELECT(plan, step->object == event || step->waits & ONE(event));
}

static set pending(const struct plan *plan)
{
    SELECT(plan, step->holds & plan->closed);
}

static set gates_of(const struct plan *plan, set steps)
{
    set gates = 0;
    FOR_EACH (i, steps)
        gates |= plan->steps[i].gates;
    return gates;
}

static unsigned free_threads(const struct plan *plan)
{
    unsigned threads = (1U << plan->threads) - 1;
    FOR_EACH (i, pending(plan))
        if (!plan->steps[i].in_callback)
            threads &= ~(1U << plan->steps[i].thread);
    return threads;
}

/* With those that the callbacks which set them stand behind. */
static set with_triggers(const struct plan *plan, set gates)
{
    for (set earlier = 0; earlier != gates;) {
        earlier = gates;
        FOR_EACH (i, plan_steps(plan, SET))
            if (gates & ONE(plan->steps[i].object))
                gates |= plan->steps[i].holds;
    }
    return gates;
}

static bool may_fail(const struct plan *plan, set gates)
{
    FOR_EACH (i, gates)
        if (plan->steps[i].fails)
            return true;
    return false;
}

static bool admit_on_queue(const struct plan *plan, struct step *step)
{
    if (step->queue == NONE || !(plan->queues & ONE(step->queue)))
        return false;
    const struct step *queue = &plan->steps[step->queue];
    set earlier = on_queue(plan, step->queue), ahead = plan_commands(plan, step->queue);
    step->context = queue->context;
    step->after |= ONE(step->queue);
    if (!is_command(step) && step->op != FINISH)
        return true;

    bool overtakes = queue->out_of_order && plan->features & OVERTAKING;
    if (overtakes && step->op < MARKER)
        ahead &= plan_steps(plan, BARRIER);
    if (step->gates || (overtakes && step->op == BARRIER))
        step->after |= earlier & ~pending(plan);
    step->gates |= gates_of(plan, ahead);

    if (step->op == LAST_RELEASE) {
        step->after |= earlier;
        if (step->gates && !(plan->features & GATED_RELEASES))
            return false;
    }
    /* Some drivers wait in the last release. */
    if (step->blocking || step->op == FINISH || step->op == LAST_RELEASE)
        step->holds |= step->gates;
    return true;
}

static bool admit_on_object(const struct plan *plan, struct step *step)
{
    if (step->object == NONE)
        return false;
    const struct step *object = &plan->steps[step->object];
    if (step->op == JOIN) {
        step->holds = object->holds;
        return object->in_callback;
    }
    step->after |= ONE(step->object);
    step->gates = object->gates;
    if (step->op == SPIN || step->op == POLL || step->op == POLL_TIMES)
        step->holds = step->gates;
    if (step->op == SPIN)
        return object->op == READ && !may_fail(plan, step->gates);
    if (!(plan->events & ONE(step->object)))
        return false;

    switch (step->op) {
    case POLL_TIMES:
        return is_command(object) && !may_fail(plan, step->gates);
    case SET:
        return plan->unset & ~with_triggers(plan, step->holds) & ONE(step->object);
    case RELEASE_EVENT:
        step->after |= uses_of(plan, step->object);
        return object->op != LAST_RELEASE && !(plan->unset & ONE(step->object));
    default:
        return true;
    }
}

static bool admit_op(const struct plan *plan, struct step *step)
{
    switch (step->op) {
    case NOTHING:
        return true;
    case NEW_QUEUE:
        return __builtin_popcountll(plan->queues) < MAX_QUEUES;
    case NEW_USER_EVENT:
        step->gates = ONE(plan->count);
        return __builtin_popcountll(plan->users) < MAX_USER_EVENTS;
    case WAIT:
        step->holds = step->gates;
        return step->waits;
    default:
        return takes_queue(step) ? admit_on_queue(plan, step) : admit_on_object(plan, step);
    }
}

static bool admit(const struct plan *plan, struct step *step)
{
    step->waits &= plan->events;
    step->after = step->waits;
    step->gates = gates_of(plan, step->waits);
    step->holds = 0;
    if (step->in_callback) {
        const struct step *callback = &plan->steps[plan->count ? plan->count - 1 : 0];
        if (callback->op != CALLBACK)
            return false;
        step->holds = callback->gates;
    }
    if (!admit_op(plan, step) || step->after & pending(plan))
        return false;
    FOR_EACH (i, step->waits)
        if (plan->steps[i].context != step->context)
            return false;
    if (step->in_callback || step->op == NOTHING)
        return true;

    /* Some thread has to stay free to set the user events. */
    unsigned threads = free_threads(plan), own = 1U << step->thread;
    return threads & own && (!(step->holds & plan->closed) || threads != own);
}

bool plan_add(struct plan *plan, struct step step)
{
    if (plan->count == MAX_STEPS || !admit(plan, &step))
        return false;
    if (is_command(&step)) {
        FOR_EACH (i, on_queue(plan, step.queue) & pending(plan)) {
            plan->steps[i].gates |= step.gates;
            plan->steps[i].holds |= plan->steps[i].in_callback ? 0 : step.gates;
        }
    }
    if (step.in_callback) /* a callback must not block, so whoever sets it waits instead */
        plan->steps[plan->count - 1].after |= step.after;

    set self = ONE(plan->count);
    plan->steps[plan->count++] = step;
    if (step.op == NEW_QUEUE)
        plan->queues |= self;
    if (step.op == LAST_RELEASE)
        plan->queues &= ~ONE(step.queue);
    if (step.op == NEW_USER_EVENT || (is_command(&step) && !step.no_event))
        plan->events |= self;
    if (step.op == RELEASE_EVENT)
        plan->events &= ~ONE(step.object);
    if (step.op == NEW_USER_EVENT)
        plan->users |= self, plan->unset |= self;
    if (step.op == SET)
        plan->unset &= ~ONE(step.object);

    plan->closed = 0;
    FOR_EACH (i, plan->users)
        plan->closed |= with_triggers(plan, ONE(i)) & plan->unset ? ONE(i) : 0;
    return true;
}

void plan_close(struct plan *plan)
{
    plan->chosen = plan->count;
    FOR_EACH (i, plan->unset) {
        int thread = __builtin_ctz(free_threads(plan));
        plan_add(plan, (struct step){.op = SET, .thread = thread, .queue = NONE, .object = (int)i});
    }
    plan_expect(plan);
}
