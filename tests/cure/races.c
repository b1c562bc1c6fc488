/* Narrow races, forced: the simulated driver's hook holds one thread inside a call while another
 * does its part. */
#include <stdbool.h>

#include "support/stage.h"

static struct trap {
    const char *call;
    cl_command_queue queue;
    bool leaving;
    atomic_bool sprung, freed;
} traps[2];

static void hook(const struct sim_call *call, void *unused)
{
    (void)unused;
    for (struct trap *trap = traps; trap < traps + 2; trap++)
        if (trap->call && !strcmp(call->name, trap->call) && call->queue == trap->queue &&
            call->leaving == trap->leaving && !atomic_exchange(&trap->sprung, true))
            while (!trap->freed)
                usleep(200);
}

/* The first thread to get there stays until the trap is freed. */
static struct trap *set_trap(const char *call, cl_command_queue queue, bool leaving)
{
    struct trap *trap = &traps[traps[0].call != NULL];
    trap->call = call;
    trap->queue = queue;
    trap->leaving = leaving;
    sim->set_hook(hook, NULL);
    return trap;
}

static void await_prey(const struct trap *trap)
{
    while (!trap->sprung)
        usleep(200);
}

/* The argument is the milliseconds for which the first trap holds. */
static void *free_later(void *unused)
{
    await_prey(traps);
    usleep(1000 * (unsigned)atoi(arguments[0]));
    traps->freed = true;
    return unused;
}

static void *finish(void *queue)
{
    CL(clFinish(queue));
    return NULL;
}

static void *fetch_on_b(void *after)
{
    return fetch(b, after);
}

SCENARIO(edge_after_wait_began)
{
    struct trap *wait = set_trap("clFinish", b, false);
    pthread_t waiter = spawn(finish, b);
    await_prey(wait);
    fetch(b, step(a, NULL));
    wait->freed = true;
    pthread_join(waiter, NULL);
}

/* The library has seen the edge but not yet counted the command, which the driver has. */
SCENARIO(wait_begins_inside_enqueue)
{
    struct trap *enqueue = set_trap("clEnqueueReadBuffer", b, true);
    pthread_t enqueuer = spawn(fetch_on_b, step(a, NULL));
    await_prey(enqueue);
    finish(b);
    enqueue->freed = true;
    pthread_join(enqueuer, NULL);
}

static void *flush_queue(void *queue)
{
    flush(queue);
    return NULL;
}

/* The flush came too early for the second command, so it must not be counted for it. */
SCENARIO(enqueue_inside_flush)
{
    struct trap *flushing = set_trap("clFlush", a, true);
    step(a, NULL);
    pthread_t flusher = spawn(flush_queue, a);
    await_prey(flushing);
    cl_event late = step(a, NULL);
    flushing->freed = true;
    pthread_join(flusher, NULL);
    fetch_now(b, late);
}

static void *mark(void *queue)
{
    return marker(queue, NULL);
}

/* The marker is counted after the step, but the driver has it before. Waiting for it proves nothing
 * about the step. */
SCENARIO(counted_out_of_order)
{
    struct trap *enqueue = set_trap("clEnqueueMarkerWithWaitList", a, true);
    pthread_t enqueuer = spawn(mark, a);
    await_prey(enqueue);
    flush(a);
    cl_event late = step(a, NULL), early;
    enqueue->freed = true;
    pthread_join(enqueuer, (void **)&early);
    CL(clWaitForEvents(1, &early));
    fetch_now(b, late);
}

static void *mark_behind(void *gate)
{
    marker(a, gate);
    traps->sprung = true; /* there is no flush to trap without the library */
    return NULL;
}

/* The second command behind the gate must not join the batch of the one before the gate. */
SCENARIO(gated_inside_flush_before_gate)
{
    struct trap *flushing = set_trap("clFlush", a, false);
    cl_event gate = new_gate(), early = fetch(a, step(a, NULL));
    pthread_t first = spawn(mark_behind, gate);
    await_prey(flushing);
    marker(a, gate);
    flushing->freed = true;
    pthread_join(first, NULL);
    poll_status(early);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(a));
}

/* The step takes the gated command's position, so the second flush only seems to pass a gate. If
 * that were believed, the query's flush would keep the last marker out for good. */
SCENARIO(gate_in_the_records_alone)
{
    struct trap *flushing = set_trap("clFlush", a, true);
    cl_event gate = new_gate(), early = step(a, NULL);
    pthread_t first = spawn(mark_behind, gate), helper = spawn(free_later, NULL);
    await_prey(flushing);
    step(a, NULL);
    cl_event gated = marker(a, gate);
    pthread_join(first, NULL);
    pthread_join(helper, NULL);
    poll_status(early);
    status_of(gated);
    marker(a, NULL);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(a, NULL);
}

/* The driver aborts if the flush reaches a dead queue. */
SCENARIO(last_release_inside_timer)
{
    struct trap *timer = set_trap("clFlush", a, false);
    cl_event read = fetch(a, step(a, NULL));
    pthread_t helper = spawn(free_later, NULL);
    await_prey(timer);
    CL(clReleaseCommandQueue(a));
    pthread_join(helper, NULL);
    poll_status(read);
}

SCENARIO(timer_inside_last_release)
{
    set_trap("clReleaseCommandQueue", a, true);
    pthread_t helper = spawn(free_later, NULL);
    cl_event read = fetch(a, step(a, NULL));
    CL(clReleaseCommandQueue(a));
    pthread_join(helper, NULL);
    poll_status(read);
}

/* These two run on a driver whose clFinish forgets an earlier flush. */
SCENARIO(finish_inside_timer)
{
    struct trap *timer = set_trap("clFlush", a, true);
    fetch(a, step(a, NULL));
    pthread_t helper = spawn(free_later, NULL);
    await_prey(timer);
    finish(a);
    EXPECT(fetched == expected);
    pthread_join(helper, NULL);
}

SCENARIO(timer_inside_finish)
{
    set_trap("clFinish", a, false);
    pthread_t helper = spawn(free_later, NULL);
    fetch(a, step(a, NULL));
    finish(a);
    EXPECT(fetched == expected);
    pthread_join(helper, NULL);
}

/* The demand on b arrives while a thread is blocked in it, for a command that came too late. */
SCENARIO(demand_inside_finish)
{
    struct trap *wait = set_trap("clFinish", b, true);
    pthread_t waiter = spawn(finish, b), helper = spawn(free_later, NULL);
    await_prey(wait);
    fetch_now(c, step(b, NULL));
    pthread_join(waiter, NULL);
    pthread_join(helper, NULL);
}

static void *close_cycle(void *read)
{
    CL(clFlush(c));
    traps[1].sprung = true; /* it has made a call */
    await_prey(traps);
    marker(a, read);
    traps->freed = true;
    return NULL;
}

/* The flush of a, which waits for its commands, comes to need the queue that is about to finish. */
SCENARIO(cycle_inside_flush)
{
    set_trap("clFlush", a, false);
    pthread_t closer = spawn(close_cycle, fetch(b, step(a, NULL)));
    await_prey(&traps[1]);
    CL(clFinish(b));
    pthread_join(closer, NULL);
    CL(clFinish(a));
}

static cl_event spent_event(void)
{
    cl_event event = marker(c, NULL);
    finish(c);
    CL(clReleaseEvent(event));
    return event;
}

SCENARIO(event_handle_reused)
{
    cl_event old = spent_event(), reused = step(a, NULL);
    EXPECT(reused == old);
    fetch_now(b, reused);
}

static void *open_gate(void *gate)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* The gate's handle names a command before the call that opened the gate has returned. */
SCENARIO(gate_handle_reused)
{
    cl_event gate = new_gate();
    struct trap *setting = set_trap("clSetUserEventStatus", NULL, true);
    pthread_t setter = spawn(open_gate, gate);
    await_prey(setting);
    CL(clReleaseEvent(gate));
    cl_event reused = step(a, NULL);
    EXPECT(reused == gate);
    setting->freed = true;
    pthread_join(setter, NULL);
    fetch_now(b, reused);
}

static void *replace_queue(void *queue)
{
    CL(clReleaseCommandQueue(queue));
    EXPECT(new_queue(0) == queue);
    return NULL;
}

/* This thread still has the dead queue's record at hand. Enough rounds reuse the records too. */
SCENARIO(queue_handle_reused)
{
    for (int round = 0; round < 40; round++) {
        cl_event done = step(c, NULL);
        fetch_now(b, done);
        CL(clWaitForEvents(1, &done)); /* or the library would put the release off */
        CL(clReleaseEvent(done));
        pthread_join(spawn(replace_queue, c), NULL);
    }
}

static void *release_queue(void *queue)
{
    CL(clReleaseCommandQueue(queue));
    return NULL;
}

/* As C++ wrappers do. */
static cl_command_queue borrow_queue_of(cl_event event)
{
    cl_command_queue queue;
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
    CL(clRetainCommandQueue(queue));
    return queue;
}

/* The last release is held up in the flush of its input or, without the library, in the driver. */
static pthread_t begin_last_release(cl_event *done)
{
    *done = step(b, step(a, NULL));
    struct trap *flushing = set_trap("clFlush", a, false);
    struct trap *releasing = set_trap("clReleaseCommandQueue", b, false);
    pthread_t releaser = spawn(release_queue, b);
    while (!flushing->sprung && !releasing->sprung)
        usleep(200);
    flushing->sprung = releasing->sprung = true;
    return releaser;
}

static void end_last_release(pthread_t releaser)
{
    traps[0].freed = traps[1].freed = true;
    pthread_join(releaser, NULL);
}

/* The second release must not retire the record again. */
SCENARIO(borrowed_inside_last_release)
{
    cl_event done;
    pthread_t releaser = begin_last_release(&done);
    release_queue(borrow_queue_of(done));
    end_last_release(releaser);
    fetch_now(c, done);
    for (int i = 0; i < 40; i++) {
        cl_command_queue queue = new_queue(0);
        fetch_now(c, step(queue, NULL));
        release_queue(queue);
    }
}

/* The queue lives on, and is owed flushes as before. */
SCENARIO(kept_past_last_release)
{
    cl_event done;
    pthread_t releaser = begin_last_release(&done);
    cl_command_queue kept = borrow_queue_of(done);
    end_last_release(releaser);
    fetch_now(c, step(kept, NULL));
    release_queue(kept);
}

static void *run_deep_chain(void *unused)
{
    cl_event gate = new_gate(), last = step(a, gate);
    for (int i = 0; i < 10000; i++)
        last = marker(new_queue(0), last);
    status_of(last);
    open_gate(gate);
    fetch_now(b, last);
    return unused;
}

SCENARIO(deep_chain_on_small_stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT(pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    EXPECT(pthread_create(&thread, &attributes, run_deep_chain, NULL) == 0);
    pthread_join(thread, NULL);
}
