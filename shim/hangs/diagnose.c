/* Finds why a stall does not end. Each blame_ function gives its verdict only if the records show
 * it, and returns whether it did. */
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"
#include "hangs/search.h"
#include "hangs/watch.h"
#include "model/demand.h"
#include "model/gate.h"

#define MAX_USER_EVENTS 32 /* in one chain */
#define BACKLOG 1000       /* launches */

static struct {
    bool happened;
    uint64_t completions;
    unsigned user_events;
} last_fork;

void hang_diagnose_after_fork(void)
{
    last_fork.happened = true;
    last_fork.completions = demand_completions;
    last_fork.user_events = user_events_created;
}

static const struct need *first_gated(const struct stall *stall)
{
    for (unsigned i = 0; i < stall->count; i++)
        if (need_is_gated(&stall->needs[i]))
            return &stall->needs[i];
    return NULL;
}

/* Some drivers do work in a child, so the fork is blamed only if nothing has completed since. */
static bool blame_fork(struct diagnosis *found)
{
    const struct need *gated = first_gated(&found->stall);
    const struct user_event *user = gated ? chain_follow_gates(NULL, gated) : NULL;
    if (!last_fork.happened || last_fork.completions != demand_completions ||
        (user && user->id > last_fork.user_events) || found->stall.ended)
        return false;
    found->verdict = HANG_FORKED;
    return true;
}

static void name_callback(struct diagnosis *found, struct callback *callback)
{
    const struct thread *runner = callback->runner;
    bool blocks =
        runner == found->stall.record ? found->stall.kind != STALL_CALLBACK : runner->wait.waiting;
    found->verdict = blocks ? HANG_BLOCKS_IN_CALLBACK : HANG_CALLBACK_RUNNING;
    found->callback.site = callback->site;
    found->callback.thread = runner->id;
    found->callback.call = PEEK(runner->call);
    callback->stopwatch.reported = true;
}

static bool blame_own_callback(struct diagnosis *found)
{
    const struct thread *record = found->stall.record;
    if (!record || !record->callback)
        return false;
    name_callback(found, record->callback);
    return true;
}

static bool could_hold_up(const struct callback *callback, const struct stall *stall)
{
    if (!callback->runner || !callback->stopwatch.running ||
        2 * (watch_now() - callback->stopwatch.since_ms) < alarm_limit_ms())
        return false;
    bool related = callback->runner->id == stall->thread;
    for (unsigned i = 0; i < stall->count && callback_has_need(callback); i++)
        related |= need_context(&stall->needs[i]) == need_context(&callback->need);
    return related;
}

static bool blame_running_callback(struct diagnosis *found)
{
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        if (could_hold_up(callback, &found->stall)) {
            name_callback(found, callback);
            return true;
        }
    }
    return false;
}

static bool blame_failure_of(struct diagnosis *found, const struct need *need)
{
    const struct user_event *user = gate_failure_of(need);
    if (!user)
        return false;
    chain_add_need(found, need);
    if (need->queue)
        chain_add(found, &need->queue->gate.failure.waiter, need->queue->id, 0);
    chain_add(found, &(struct command){&api_rows[API_clCreateUserEvent], user->created_at, NULL}, 0,
              user->id);
    found->verdict = HANG_FAILED_EVENT;
    found->culprit = user->id;
    found->status = user->status;
    found->failed_at = user->set_at;
    return true;
}

static bool blame_failure(struct diagnosis *found)
{
    for (unsigned i = 0; i < found->stall.count; i++)
        if (blame_failure_of(found, &found->stall.needs[i]))
            return true;
    return false;
}

static bool blame_ended_event(struct diagnosis *found)
{
    const struct stall *stall = &found->stall;
    if (!stall->ended)
        return false;
    if (stall->status == CL_COMPLETE || !blame_failure(found)) {
        chain_add_need(found, stall->needs);
        found->verdict = stall->status == CL_COMPLETE ? HANG_ENDED_EVENT : HANG_FAILED_EVENT;
        found->status = stall->status;
    }
    return true;
}

static bool blame_unflushed(struct diagnosis *found, struct search *search,
                            const struct need *needs, unsigned count, bool flushes)
{
    const struct queue *queue = search_unflushed(found, search, needs, count, flushes);
    if (queue) {
        found->verdict = HANG_UNFLUSHED;
        found->culprit = queue->id;
    }
    return queue;
}

static bool could_run_if_flushed(const struct queue *queue)
{
    position next = queue->demand.flushed + 1;
    return next <= queue->count.enqueued && next < gate_position(queue) &&
           queue->count.enqueued > queue->demand.finished && !queue->demand.submissions;
}

/* Work can be needed in ways that no event shows: a kernel may talk to another through memory or a
 * channel, and the host may set a user event only once it has seen a result. */
static void suspect_other_queue(struct diagnosis *found, const struct search *search)
{
    const struct stall *stall = &found->stall;
    for (const struct queue *queue = NULL; stall->count && (queue = queue_next(queue));) {
        bool other = queue->context == need_context(stall->needs) && could_run_if_flushed(queue);
        for (unsigned i = 0; i < search->count; i++)
            other &= search->visits[i].need.queue != queue;
        if (other) {
            found->verdict = HANG_UNFLUSHED;
            found->culprit = queue->id;
            found->only_may = true;
            return;
        }
    }
}

/* Programs hand a callback its user event as the data, or near the start of it. That memory may be
 * gone, so it is read through the kernel. */
static bool is_given(void *data, cl_event handle)
{
    cl_event words[8] = {NULL};
    struct iovec ours = {words, sizeof words}, theirs[COUNT(words)];
    for (size_t i = 0; i < COUNT(words); i++) /* one by one, so that a short read keeps the first */
        theirs[i] = (struct iovec){(void *)((uintptr_t)data + i * sizeof *words), sizeof *words};
    if (data && data != handle)
        process_vm_readv(getpid(), &ours, 1, theirs, COUNT(theirs), 0);
    bool given = data == handle;
    for (size_t i = 0; i < COUNT(words); i++)
        given |= words[i] == handle;
    return given;
}

/* The callback that appears to be meant to set the user event. */
static struct callback *find_setter(struct diagnosis *found, const struct user_event *user)
{
    found->callback_behind = NULL;
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        const struct need *need = &callback->need;
        if (!callback_has_need(callback) || need->user == user)
            continue;
        if (is_given(callback->data, user->handle))
            return callback;
        bool is_the_stall = found->stall.needs == need;
        if (!is_the_stall && need_is_gated(need) && chain_follow_gates(NULL, need) == user)
            found->callback_behind = callback->site;
    }
    return NULL;
}

/* The callback that is to set the user event stands behind no gate. So why has it not done so? */
static void blame_setter(struct diagnosis *found, struct search *search, struct callback *setter)
{
    if (setter->runner) {
        name_callback(found, setter);
    } else if (!blame_failure_of(found, &setter->need) &&
               !blame_unflushed(found, search, &setter->need, 1, false) &&
               !blame_running_callback(found)) {
        chain_add_need(found, &setter->need);
        search_add_launches(found, search);
    }
}

static bool blame_gate(struct diagnosis *found, struct search *search)
{
    const struct need *need = first_gated(&found->stall);
    const struct user_event *seen[MAX_USER_EVENTS],
        *user = need ? chain_follow_gates(NULL, need) : NULL;
    if (!user || user->being_set)
        return false;
    for (unsigned count = 0; count < MAX_USER_EVENTS && (user = chain_follow_gates(found, need));) {
        found->culprit = user->id;
        found->verdict = user->references ? HANG_USER_EVENT_UNSET : HANG_USER_EVENT_RELEASED;
        for (unsigned i = 0; i < count; i++)
            if (seen[i] == user)
                found->verdict = HANG_CYCLE;
        seen[count++] = user;
        if (found->verdict != HANG_USER_EVENT_UNSET)
            break;
        struct callback *setter = find_setter(found, user);
        if (!setter) {
            suspect_other_queue(found, search);
            break;
        }
        need = &setter->need;
        chain_add(found, &(struct command){&api_rows[API_clSetEventCallback], setter->site, NULL},
                  0, 0);
        if (setter->runner || !need_is_gated(need)) {
            blame_setter(found, search, setter);
            break;
        }
    }
    return true;
}

/* Nothing that the stall is known to need is held up, so it is left to what the device is doing. */
static void blame_device(struct diagnosis *found, const struct search *search)
{
    const struct stall *stall = &found->stall;
    search_add_launches(found, search);
    if (stall->kind == STALL_CALL)
        found->verdict = HANG_IN_CALL;
    else if (stall->fresh_markers)
        found->verdict = HANG_FRESH_MARKERS;
    else if (found->launches >= BACKLOG)
        found->verdict = HANG_BACKLOG;
    else if (found->kernel_count && !found->incomplete)
        found->verdict = HANG_ALL_FLUSHED;
    if (search->count && (stall->fresh_markers || !found->kernel_count))
        chain_add_need(found, &search->visits[0].need);
    if (found->verdict == HANG_ALL_FLUSHED || found->verdict == HANG_UNKNOWN)
        suspect_other_queue(found, search);
}

void hang_diagnose(struct diagnosis *found)
{
    static struct search search; /* too big for a small thread's stack */
    const struct stall *stall = &found->stall;
    search.count = 0;
    found->incomplete = out_of_memory || (stall->record && stall->record->wait.more_needs);
    if (stall->count == 1 && stall->needs->queue)
        found->queue = stall->needs->queue->id;

    if (blame_own_callback(found) || blame_fork(found) || blame_ended_event(found) ||
        blame_gate(found, &search))
        return;
    bool flushes = stall->kind == STALL_WAIT || stall->kind == STALL_CALL;
    if (blame_running_callback(found) || (stall->kind != STALL_CALL && blame_failure(found)))
        return;
    if (stall->fresh_markers ||
        !blame_unflushed(found, &search, stall->needs, stall->count, flushes)) {
        if (stall->fresh_markers)
            search_unflushed(found, &search, stall->needs, stall->count, true);
        blame_device(found, &search);
    }
}
