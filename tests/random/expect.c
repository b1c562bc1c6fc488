/* Gives a plan its data. Each kernel and write fills a buffer of its own, once. A kernel, read or
 * map takes the latest such buffer that OpenCL promises to be ready for it. */
#include "plan.h"
#include "support/sim/kernels.h"

struct order {
    set returned; /* steps that have returned when this one starts */
    set complete; /* commands that are complete when this one has returned */
    set implied;  /* commands that are complete once this one's command is, itself included */
};

static set implied_by(const struct order *order, set events)
{
    set implied = 0;
    FOR_EACH (i, events)
        implied |= order[i].implied;
    return implied;
}

/* The commands of its own queue that a step is sure to come after. */
static set predecessors(const struct plan *plan, const struct step *step, set returned)
{
    set earlier = plan_commands(plan, step->queue) & returned;
    bool takes_all = step->op >= MARKER && !step->waits;
    if (plan->steps[step->queue].out_of_order && !takes_all)
        return earlier & plan_steps(plan, BARRIER);
    return earlier;
}

static void choose_data(struct plan *plan, int index, set ready)
{
    struct step *step = &plan->steps[index];
    FOR_EACH (i, ready & (plan_steps(plan, KERNEL) | plan_steps(plan, WRITE)))
        if (plan->steps[i].context == step->context)
            step->source = (int)i;

    /* It differs between seeds, since drivers reuse memory. */
    step->operand = (plan->seed * MAX_STEPS + (unsigned)index + 1) * 2654435761U;
    uint32_t input = step->source == NONE ? INITIAL : plan->steps[step->source].value;
    step->value = step->op == KERNEL  ? sim_fold(INITIAL, input, step->operand)
                  : step->op == WRITE ? step->operand
                                      : input;
}

/* What a step's return shows to be complete. A blocking write shows nothing. */
static set observed(const struct plan *plan, const struct order *order, int index)
{
    const struct step *step = &plan->steps[index];
    switch (step->op) {
    case READ:
    case MAP:
        return step->blocking ? order[index].implied : 0;
    case FINISH:
        return implied_by(order, predecessors(plan, step, order[index].returned));
    case WAIT:
        return implied_by(order, step->waits);
    case POLL:
        return order[step->object].implied;
    default:
        return 0;
    }
}

void plan_expect(struct plan *plan)
{
    struct order order[MAX_STEPS] = {0};
    set by_thread[MAX_THREADS] = {0}, failing = 0;
    FOR_EACH (i, plan->users)
        failing |= plan->steps[i].fails ? ONE(i) : 0;
    for (int i = 0; i < plan->count; i++) {
        struct step *step = &plan->steps[i];
        step->source = NONE;

        /* A later failure cannot reach a command, but may join the queue of a pending clFinish. */
        set within_reach = step->op == FINISH ? failing : failing & (2 * ONE(i) - 1);
        step->doubtful = plan->features & SPREADING_FAILURES ? failing : step->gates & within_reach;

        set returned = step->in_callback ? order[i - 1].returned : by_thread[step->thread];
        returned |= step->after | (step->op == JOIN ? ONE(step->object) : 0);
        set known = 0;
        FOR_EACH (j, returned) {
            returned |= order[j].returned;
            known |= order[j].complete;
        }
        if (!step->in_callback && step->op != NOTHING)
            by_thread[step->thread] |= ONE(i);

        set complete = known | (step->in_callback ? order[step[-1].object].implied : 0);
        order[i].returned = returned;
        if (is_command(step)) {
            set ready =
                complete | implied_by(order, step->waits | predecessors(plan, step, returned));
            choose_data(plan, i, ready);
            order[i].implied = step->doubtful ? 0 : ready | ONE(i);
        }
        order[i].complete = complete | (step->doubtful ? 0 : observed(plan, order, i));
        step->checks =
            order[i].complete & ~known & (plan_steps(plan, READ) | plan_steps(plan, MAP));
    }
}
