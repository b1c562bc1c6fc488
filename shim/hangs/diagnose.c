/* Finds why a stall does not end. Each blame_ function gives its verdict only if the records show
 * it, and returns whether it did. */
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "drivers/driver.h"
#include "hangs/search.h"
#include "hangs/watch.h"
#include "model/demand.h"
#include "model/gate.h"
#include "os/memory.h"
#include "os/table.h"

#define MAX_USER_EVENTS 32 /* in one chain */
#define BACKLOG_LAUNCHES 1000

static struct {
    bool happened;
    uint64_t completions;
    unsigned user_events;
} last_fork;

void diagnose_after_fork(void)
{
    last_fork.happened = true;
    last_fork.completions = demand_completions;
    last_fork.user_events = user_events_created;
}

/* Some drivers do work in a child, so the fork is blamed only if nothing has completed since. */
static bool blame_fork(struct diagnosis *found)
{
    const struct user_event *user = stall_user_event(&found->stall);
    if (!last_fork.happened || last_fork.completions != demand_completions ||
        (user && user->id > last_fork.user_events) || found->stall.ended)
        return false;
    found->verdict = HANG_FORKED;
    return true;
}

static void name_callback(struct diagnosis *found, struct callback *callback)
{
    const struct thread *calls = callback_calls(callback);
    bool blocks = calls && (calls == found->stall.record ? found->stall.kind != STALL_CALLBACK
                                                         : calls->wait.waiting);
    found->verdict = blocks ? HANG_BLOCKS_IN_CALLBACK : HANG_CALLBACK_RUNNING;
    found->callback = running_callback_of(callback);
    found->callback_record = callback;
}

static bool blame_own_callback(struct diagnosis *found)
{
    const struct thread *record = found->stall.record;
    struct callback *callback = found->stall.callback;
    if (!callback && record)
        callback = callback_calling(record);
    if (callback)
        name_callback(found, callback);
    return callback;
}

/* A build does not count, since it is often slow with no command or callback to blame. */
static bool names_no_queue(const struct stall *stall)
{
    return stall->kind == STALL_CALL && !stall->count && stall->call.call->kind != KIND_BUILD;
}

/* Whether the callback has been running for half of HANG_AFTER or more, on the stalled thread or
 * in the stall's context. */
static bool could_hold_up(const struct callback *callback, const struct stall *stall)
{
    if (!callback->runner || callback->inherited || !callback_notes(callback)->seen_running ||
        2 * (watch_now() - callback_notes(callback)->stopwatch.since_ms) < options.hang_after_ms)
        return false;
    /* A destructor runs where its object's last command ends, and we do not know which that is. */
    bool related = callback->runner->id == stall->thread || names_no_queue(stall) ||
                   (!callback->function && stall->count);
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
        chain_add(found, &need->queue->gate.failure.waiter, need->queue,
                  need->queue->gate.failure.from, 0);
    chain_add(found, &(struct command){&api_rows[API_clCreateUserEvent], user->created_at, NULL},
              NULL, 0, user->id);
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
    bool runs_unflushed = options.inserts && queue->driver->operations.guesses == GUESS_NEVER;
    return !runs_unflushed && next <= queue->count.enqueued && next < gate_position(queue) &&
           queue->count.enqueued > queue->demand.finished && !queue->demand.submissions;
}

/* Serial mode has waited for launches on an out-of-order queue that the model still counts. */
static bool may_be_running_kernels(const struct queue *queue)
{
    return queue_whole((struct queue *)queue).launches > queue->demand.finished_launches &&
           queue->demand.finished + 1 < gate_position(queue) &&
           !(options.mode == MODE_SERIAL && queue->out_of_order);
}

/* Finds a queue of the stall's context that no event links to it. It may matter all the same: a
 * kernel may talk to another through memory or a channel, or keep the device from it, and the host
 * may set a user event only once it has seen a result. */
static unsigned find_other_queue(const struct stall *stall, const struct search *search,
                                 bool (*is_wanted)(const struct queue *queue))
{
    for (const struct queue *queue = NULL; stall->count && (queue = queue_next(queue));) {
        bool other = queue->context == need_context(stall->needs) && is_wanted(queue);
        for (unsigned i = 0; i < search->count; i++)
            other &= search->visits[i].need.queue != queue;
        if (other)
            return queue->id;
    }
    return 0;
}

/* No user event or missing flush holds the stall up, so the cause lies in the device or driver. */
static void blame_device(struct diagnosis *found, const struct search *search)
{
    const struct stall *stall = &found->stall;
    search_add_launches(found, search);
    if (options.mode == MODE_SERIAL && stall->kind == STALL_CALL &&
        stall->call.call->kind == KIND_LAUNCH && found->kernel_count < HANG_KERNELS) {
        found->kernels[found->kernel_count++] =
            launch_step(&thread_notes(stall->record)->launch, found->queue);
        found->launches++;
    }
    if (search->count)
        found->busy_queue = find_other_queue(stall, search, may_be_running_kernels);
    found->opaque = search_add_opaque(found, search);
    if (search->count && !found->opaque && (stall->fresh_markers || !found->kernel_count))
        chain_add_need(found, &search->visits[0].need);
    if (stall->kind == STALL_CALL)
        found->verdict = HANG_IN_CALL;
    else if (stall->fresh_markers)
        found->verdict = HANG_FRESH_MARKERS;
    else if (found->launches >= BACKLOG_LAUNCHES)
        found->verdict = HANG_BACKLOG;
    else if (search->count &&
             (found->other_queue = find_other_queue(stall, search, could_run_if_flushed)))
        found->verdict = HANG_UNFLUSHED;
    else if (found->kernel_count && !found->incomplete && !found->opaque)
        found->verdict = HANG_ALL_FLUSHED;
    else
        found->verdict = HANG_UNKNOWN;
}

/* Programs hand a callback its user event as the data, or near the start of it. That memory may be
 * gone, so it is read through the kernel, and word by word so that a short read keeps the first. */
static bool is_given(void *data, cl_event handle)
{
    cl_event words[8] = {NULL};
    struct iovec ours = {words, sizeof words}, theirs[COUNT(words)];
    for (size_t i = 0; i < COUNT(words); i++)
        theirs[i] = (struct iovec){(void *)((uintptr_t)data + i * sizeof *words), sizeof *words};
    if (data && data != handle)
        process_vm_readv(getpid(), &ours, 1, theirs, COUNT(theirs), 0);
    bool given = data == handle;
    for (size_t i = 0; i < COUNT(words); i++)
        given |= words[i] == handle;
    return given;
}

/* Finds a callback that was given the user event, and so is probably meant to set it. If there is
 * none, it notes the callbacks that may be. */
static struct callback *find_setter(struct diagnosis *found, const struct user_event *user)
{
    found->callback_behind = found->callback_pending = NULL;
    for (struct callback *callback = callbacks; callback; callback = callback->next) {
        const struct need *need = &callback->need;
        if (!callback_has_need(callback) || callback->inherited || need->user == user ||
            callback_is_superseded(callback))
            continue;
        if (is_given(callback->data, user->handle)) {
            found->callback_behind = found->callback_pending = NULL;
            return callback;
        }
        if (need == found->stall.needs || need_context(need) != user->context)
            continue;
        if (!need_is_gated(need))
            found->callback_pending = callback->site;
        else if (chain_follow_gates(NULL, need) == user)
            found->callback_behind = callback->site;
    }
    return NULL;
}

/* The callback that is to set the user event waits for no other. This finds why it has not. */
static void blame_setter(struct diagnosis *found, struct search *search, struct callback *setter)
{
    if (setter->runner) {
        name_callback(found, setter);
    } else if (!blame_failure_of(found, &setter->need) &&
               !blame_unflushed(found, search, &setter->need, 1, false) &&
               !blame_running_callback(found)) {
        blame_device(found, search);
        found->callback_is_due = need_has_ended(&setter->need);
    }
}

/* Follows the user event to the callback that is to set it, and on to any user event that this
 * callback waits for in turn. */
static bool blame_gate(struct diagnosis *found, struct search *search)
{
    const struct need *need = stall_gated_need(&found->stall);
    const struct user_event *user = need ? chain_follow_gates(NULL, need) : NULL;
    if (!user || user->being_set)
        return false;
    const struct user_event *seen[MAX_USER_EVENTS];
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
            found->other_queue = find_other_queue(&found->stall, search, could_run_if_flushed);
            break;
        }
        need = &setter->need;
        chain_add(found, &(struct command){&api_rows[API_clSetEventCallback], setter->site, NULL},
                  NULL, 0, 0);
        if (setter->runner || !need_is_gated(need)) {
            blame_setter(found, search, setter);
            break;
        }
    }
    return true;
}

/* Some drivers wait in a release, or an allocation, for the commands that came before. */
static void guess_at_queues(struct diagnosis *found, struct search *search)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue)) && !found->step_count;) {
        struct need whole = queue_whole(queue);
        if (need_is_gated(&whole) && !chain_follow_gates(NULL, &whole)->being_set)
            chain_follow_gates(found, &whole);
    }
    for (struct queue *queue = NULL; (queue = queue_next(queue)) && !found->step_count;) {
        struct need whole = queue_whole(queue);
        search->count = 1;
        search->visits[0] = (struct visit){whole, NULL, 0};
        search_add_launches(found, search);
    }
    found->chain_is_a_guess = found->step_count || found->kernel_count;
}

/* A wait that has failed has no verdict, unless it stood behind a user event that was failed. */
static void list_what_was_in_flight(struct diagnosis *found, struct search *search)
{
    search_unflushed(found, search, found->stall.needs, found->stall.count, true);
    found->step_count = 0;
    search_add_launches(found, search);
    if (!blame_failure(found) && !found->kernel_count && found->stall.count)
        chain_add_need(found, found->stall.needs);
}

static void find_verdict(struct diagnosis *found)
{
    static struct search search; /* It is too big for a small thread's stack. */
    const struct stall *stall = &found->stall;
    search.count = 0;
    found->incomplete = out_of_memory || (stall->record && stall->record->wait.more_needs);
    if (stall->count == 1 && stall->needs->queue)
        found->queue = stall->needs->queue->id;
    found->callback_is_due =
        stall->kind == STALL_PENDING && stall->count && need_has_ended(stall->needs);

    if (stall->error) {
        list_what_was_in_flight(found, &search);
        return;
    }
    if (blame_own_callback(found) || blame_fork(found) || blame_ended_event(found) ||
        blame_gate(found, &search) || blame_running_callback(found) ||
        (stall->kind != STALL_CALL && blame_failure(found)))
        return;
    if (names_no_queue(stall)) {
        found->verdict = HANG_IN_CALL;
        guess_at_queues(found, &search);
        return;
    }
    /* A flush would not end a loop on fresh markers, so their queue is not called unflushed. */
    bool flushes = stall->kind == STALL_WAIT || stall->kind == STALL_CALL || stall->fresh_markers;
    if (!blame_unflushed(found, &search, stall->needs, stall->count, flushes))
        blame_device(found, &search);
}

const struct diagnosis *diagnose(const struct stall *stall)
{
    static struct diagnosis found;
    memset(&found, 0, offsetof(struct diagnosis, kernels));
    found.stall = *stall;
    find_verdict(&found);
    return &found;
}

struct diagnosis *diagnosis_copy(const struct diagnosis *found)
{
    size_t size = offsetof(struct diagnosis, kernels) + found->kernel_count * sizeof(struct step);
    void *copy = malloc(size);
    return copy ? memcpy(copy, found, size) : NULL;
}

uint64_t diagnosis_cause(const struct diagnosis *found)
{
    enum { BY_CALLBACK = -1, BY_KERNELS = -2 };
    const struct stall *stall = &found->stall;
    enum verdict verdict = found->verdict;
    bool names_culprit = verdict == HANG_UNFLUSHED || verdict == HANG_USER_EVENT_UNSET ||
                         verdict == HANG_USER_EVENT_RELEASED || verdict == HANG_CYCLE ||
                         (verdict == HANG_FAILED_EVENT && found->culprit);
    intptr_t parts[] = {verdict, 0, 0};
    if (found->callback_record) {
        parts[0] = BY_CALLBACK;
        parts[1] = found->callback.thread;
    } else if (names_culprit) {
        bool is_other_queue = found->other_queue && verdict == HANG_UNFLUSHED;
        parts[1] = (intptr_t)(is_other_queue ? found->other_queue : found->culprit);
    } else if (found->kernel_count && !found->chain_is_a_guess) {
        parts[0] = BY_KERNELS;
        parts[1] = (intptr_t)found->kernels[0].queue;
    } else if (verdict != HANG_FORKED) {
        parts[1] = (intptr_t)found->queue;
        parts[2] = found->queue ? 0 : stall->call.call - api_rows;
    }
    return hash_pointers(parts, sizeof parts);
}
