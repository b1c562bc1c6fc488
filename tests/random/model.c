/* Which flushes the library should insert with the timer off, worked out the plain way: with sets
 * of commands, and no watermarks, edges or lists. The rules are those of docs/design.md.
 *
 * Without user events, the count for each step and queue is exact. With them, the library has a
 * choice in four places, marked "may", and the model goes on from what it chose. */
#include <string.h>

#include "run.h"
#include "support/sim/sim.h"

static struct model {
    const struct plan *plan;
    set queues, unset;       /* live; user events */
    set holds[MAX_STEPS];    /* by queue: its commands */
    set inputs[MAX_STEPS];   /* by queue: the events of other queues that they wait for */
    set behind[MAX_STEPS];   /* by event: the user events that it stands behind */
    set wanted, flushed;     /* commands */
    set called_back;         /* commands that were given a callback */
    int expected[MAX_STEPS]; /* by queue, in this step */
    int seen[MAX_STEPS];
} m;

static _Thread_local cl_command_queue calls[2 * MAX_STEPS];
static _Thread_local int call_count;

static void record_flush(const struct sim_call *call, void *data)
{
    (void)data;
    if (!call->leaving && !strcmp(call->name, "clFlush") && call_count < 2 * MAX_STEPS)
        calls[call_count++] = call->queue;
}

void model_open(cl_platform_id platform)
{
    if (!sim_control(platform))
        fail("the model needs the simulated driver");
    sim_control(platform)->set_hook(record_flush, NULL);
}

static set behind(set events)
{
    set users = 0;
    FOR_EACH (i, events)
        users |= m.behind[i];
    return users & m.unset;
}

/* To want one command is to want all that its queue holds, and all that those depend on. */
static void want(set events)
{
    FOR_EACH (i, events & ~m.plan->users) {
        int queue = m.plan->steps[i].queue;
        if (!(m.wanted & ONE(i))) {
            m.wanted |= m.holds[queue];
            want(m.inputs[queue]);
        }
    }
}

/* A wait that reaches a user event: any queue of the context may be what that waits for. A queue of
 * another context may be flushed too, if the driver has yet to run its callback. */
static void want_context_if_gated(set events)
{
    FOR_EACH (event, events)
        FOR_EACH (queue, behind(ONE(event)) ? m.queues : 0)
            if (m.plan->steps[queue].context == m.plan->steps[event].context ||
                (m.holds[queue] & m.called_back && m.seen[queue]))
                want(m.holds[queue]);
}

static void submit(set commands)
{
    m.wanted |= commands;
    m.flushed |= commands;
}

static void insert_flush(int queue)
{
    m.expected[queue]++;
    submit(m.holds[queue]);
    want(m.inputs[queue]);
}

/* A queue that the program is about to block in is left to the driver. With user events about, it
 * may be flushed too. */
static void flush_wanted(set blocked)
{
    for (bool again = true; again;) {
        again = false;
        FOR_EACH (queue, m.queues) {
            bool left = blocked & ONE(queue) && !(m.plan->features & USER_EVENTS && m.seen[queue]);
            if (m.holds[queue] & m.wanted & ~m.flushed && !left) {
                insert_flush((int)queue);
                again = true;
            }
        }
    }
}

static void enqueue(int index, const struct step *step)
{
    int queue = step->queue;
    set before = m.holds[queue], inputs = m.inputs[queue], foreign = step->waits & ~before;
    m.inputs[queue] |= foreign;

    /* A command that brings a new gate must not join a batch. One that repeats a gate may not. */
    bool gated = behind(foreign), new_gate = behind(foreign) & ~behind(before);
    if (before & ~m.flushed && (new_gate || (gated && m.seen[queue])))
        insert_flush(queue);
    if (step->blocking) {
        want(m.inputs[queue]);
        want_context_if_gated(before | foreign);
    }
    flush_wanted(step->blocking ? ONE(queue) : 0);

    if (step->op == BAD_READ) {
        m.inputs[queue] = inputs;
        return;
    }
    m.holds[queue] |= ONE(index);
    m.behind[index] = behind(before | foreign);
    if (step->blocking)
        submit(m.holds[queue]);
}

/* The driver flushes for a list that names one queue, and is trusted as far as the last event. */
static void wait_for(set events)
{
    set commands = events & ~m.plan->users;
    if (!(commands & ~m.flushed))
        return;
    int last = 63 - __builtin_clzll(commands), queue = m.plan->steps[last].queue;
    if (commands & ~m.holds[queue]) {
        want(commands);
    } else {
        want(m.inputs[queue]);
        flush_wanted(0);
        submit(m.holds[queue] & (2 * ONE(last) - 1));
    }
}

/* A flush does not last for a gated command. It may be repeated while other gates remain. */
static void open_gate(int user)
{
    FOR_EACH (queue, m.queues)
        FOR_EACH (i, m.holds[queue])
            if (behind(ONE(i)) & ONE(user) && (behind(ONE(i)) == ONE(user) || m.seen[queue]))
                m.flushed &= ~ONE(i);
    m.unset &= ~ONE(user);
}

static void apply(int index, const struct step *step)
{
    if (is_command(step) || step->op == BAD_READ)
        enqueue(index, step);
    switch (step->op) {
    case NEW_QUEUE:
        m.queues |= ONE(index);
        break;
    case NEW_USER_EVENT:
        m.unset |= m.behind[index] = ONE(index);
        break;
    case FLUSH:
    case FINISH:
    case RETAIN_RELEASE:
    case LAST_RELEASE:
        want(m.inputs[step->queue]);
        flush_wanted(step->op == FINISH || step->op == LAST_RELEASE ? ONE(step->queue) : 0);
        if (step->op != RETAIN_RELEASE) /* which flushes only on some drivers */
            submit(m.holds[step->queue]);
        break;
    case WAIT:
        wait_for(step->waits);
        break;
    case POLL:
    case POLL_TIMES:
    case QUERY:
        want_context_if_gated(ONE(step->object));
        want(ONE(step->object));
        break;
    case CALLBACK:
        m.called_back |= ONE(step->object);
        want(ONE(step->object));
        break;
    case SET:
        open_gate(step->object);
        break;
    default:
        break;
    }
    flush_wanted(0);
}

void model_observe(const struct run *run, int index)
{
    const struct step *step = &run->plan.steps[index];
    if (index == 0)
        m = (struct model){.plan = &run->plan};
    FOR_EACH (queue, m.queues) {
        m.expected[queue] = 0;
        m.seen[queue] = -(step->op == FLUSH && step->queue == (int)queue);
        for (int i = 0; i < call_count; i++)
            m.seen[queue] += calls[i] == run->slots[queue].queue;
    }
    call_count = 0;

    apply(index, step);
    FOR_EACH (queue, m.queues) {
        if (m.seen[queue] != m.expected[queue])
            fail("step %d: the library flushed queue %d %d times, and the model %d", index,
                 (int)queue, m.seen[queue], m.expected[queue]);
        if (m.seen[queue] && !(run->plan.features & (FORGOTTEN_FLUSHES | USER_EVENTS)))
            fail("step %d: a correct program got a flush of queue %d", index, (int)queue);
    }
    if (step->op == LAST_RELEASE)
        m.queues &= ~ONE(step->queue);
}
