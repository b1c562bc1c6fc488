/* A strict driver calls no callback on an unflushed command. So check mode delays one until the
 * program flushes or the grace runs out, and then delivers it from a thread of its own. */
#include "drivers/driver.h"
#include "findings/auditors.h"
#include "findings/grace.h"
#include "findings/standstill.h"
#include "os/memory.h"
#include "os/worker.h"

#define MAX_DELAYED 4096 /* beyond it, the oldest is delivered and not judged */
#define RELEASED_AT_ONCE 256
#define AWAIT_MS 1000
#define FIRST_LOOK_MS 10

struct delayed {
    struct job retention;
    const union api *api;
    struct callback *callback; /* NULL once it has run, and only the event is left to release */
    cl_event event;
    cl_int status;
    callback_delivery *deliver;
    uint64_t since_ms;
    bool late; /* it is delivered with no flush, to see whether the program reacts */
    struct delayed *prev, *next;
};

static struct delayed *waiting, *spent;
static unsigned waiting_count, spent_count;
static bool stuck;      /* in a callback, since the program last waited for it to catch up */
static bool flushed;    /* since the list was last gone through */
static bool delivering; /* one that a flush has freed */
static uint64_t next_look_ms;
static struct condition caught_up;

static unsigned tick(struct worker *worker);
static struct worker deliverer = {.name = "clautoflush-cb",
                                  .runs_program = true,
                                  .loss = "callbacks are not delayed, or judged",
                                  .tick = tick};

static struct candidate *candidates_of(const struct callback *callback)
{
    struct command call = callback_origin(callback);
    struct work work = callback_work(callback);
    return ledger_candidates(&work, &call, UNFLUSHED_CALLBACK);
}

/* From now on a query must agree with what the callback has told the program. */
static void reveal(const struct need *need)
{
    if (need->pos > ledger_of(need->queue)->revealed)
        ledger_of(need->queue)->revealed = need->pos;
}

bool delayed_is_late(const struct callback *callback)
{
    return callback && callback_audit(callback)->delayed && callback_audit(callback)->delayed->late;
}

static void retain(struct job *job)
{
    const struct delayed *delayed = (struct delayed *)job;
    delayed->api->clRetainEvent(delayed->event);
}

void delayed_prepare(struct callback *callback, cl_event event)
{
    struct delayed *delayed = allocate(sizeof *delayed);
    if (!delayed)
        return;
    *delayed = (struct delayed){.retention.run = retain,
                                .api = callback->need.queue->driver->api,
                                .callback = callback,
                                .event = event};
    callback_audit(callback)->delayed = delayed;
    worker_wake(&deliverer); /* now, to learn in time whether it can start */
    lock_defer(&delayed->retention);
}

bool delayed_take(struct callback *callback, cl_int status, callback_delivery *deliver)
{
    struct delayed *delayed = callback_audit(callback)->delayed;
    struct ledger *ledger = ledger_of(callback->need.queue);
    if (deliverer.failed || callback->inherited)
        return false;

    struct candidate *candidates = finding_has_any() ? candidates_of(callback) : NULL;
    (grace_is_needless(candidates, 0) ? audit_report : candidates_drop)(candidates);

    /* A queue's callbacks keep their order, so a free one still follows those that are delayed. */
    bool owed = ledger_owes(&callback->need);
    if (!ledger->delayed && !owed) {
        reveal(&callback->need);
        return false;
    }
    delayed->status = status;
    delayed->deliver = deliver;
    delayed->since_ms = now_ms();
    DL_APPEND(waiting, delayed);
    ledger->delayed++;
    flushed |= !owed;
    if (!waiting_count) {
        next_look_ms = delayed->since_ms + FIRST_LOOK_MS;
        audit_watch_calls(WATCH_FOR_CALLBACKS, true);
    }
    if (++waiting_count == 1 || waiting_count > MAX_DELAYED || !owed)
        worker_hurry(&deliverer);
    return true;
}

/* The event is released on our thread, since the driver may be holding its lock on this one. */
void delayed_finish(struct callback *callback)
{
    struct delayed *delayed = callback_audit(callback)->delayed;
    callback_audit(callback)->delayed = NULL;
    delayed->callback = NULL;
    LL_PREPEND(spent, delayed);
    spent_count++;
    worker_wake(&deliverer);
}

void delayed_notice_flush(void)
{
    if (waiting) {
        flushed = true;
        worker_hurry(&deliverer);
    }
}

static void deliver_relocking(struct delayed *delayed)
{
    struct callback *callback = delayed->callback;
    struct ledger *ledger = ledger_of(callback->need.queue);
    DL_DELETE(waiting, delayed);
    waiting_count--;
    reveal(&callback->need);
    callback_audit(callback)->is_on_our_thread = true;
    standstill_forget();
    unlock();
    delayed->deliver(callback, delayed->event, delayed->status);
    lock();
    if (ledger->delayed)
        ledger->delayed--;
}

static void deliver_freed_relocking(void)
{
    delivering = true;
    while (flushed) {
        flushed = false;
        struct delayed *delayed, *next;
        DL_FOREACH_SAFE (waiting, delayed, next) /* only this thread takes any off the list */
            if (!ledger_owes(&delayed->callback->need))
                deliver_relocking(delayed);
    }
    delivering = false;
    lock_notify(&caught_up);
}

/* Delivers those that have been delayed for this long. */
static void deliver_late_relocking(uint64_t waited_ms, bool blocked)
{
    uint64_t before = now_ms() - waited_ms;
    struct candidate *candidates = NULL, **end = &candidates;
    for (struct delayed *each = waiting; each && each->since_ms <= before; each = each->next) {
        each->late = true;
        for (*end = candidates_of(each->callback); *end;)
            end = &(*end)->next;
    }
    reaction_expect(candidates, waited_ms, blocked);
    while (waiting && waiting->late)
        deliver_relocking(waiting);
    reaction_delivered();
}

static void look_at(const struct delayed *delayed, uint64_t now)
{
    struct candidate *candidates = candidates_of(delayed->callback);
    for (const struct candidate *each = candidates; each; each = each->next)
        reaction_sample_queue(each->need.queue, now);
    bool needless = grace_is_needless(candidates, now - delayed->since_ms);
    (needless ? audit_report : candidates_drop)(candidates);
    flushed |= !ledger_owes(&delayed->callback->need);
}

/* A delay costs nothing while the program has other things to do, so it lasts until the program
 * stands still, or has made no call for the long grace. A wait with a timeout cannot be kept that
 * long. */
static void look_relocking(void)
{
    const struct delayed *oldest = waiting, *newest = waiting->prev;
    uint64_t now = now_ms();
    struct last_activity last = reaction_sample_threads(now);
    next_look_ms = now + grace_look_ms();
    for (const struct delayed *each = waiting; each; each = each->next)
        look_at(each, now);
    if (flushed)
        return;

    struct standstill still = standstill_since(newest->since_ms);
    uint64_t age = now - oldest->since_ms, grace = grace_ms(), long_grace = grace_long_ms();
    bool stands = still.lasted_ms && !still.stalled && now - newest->since_ms >= grace;
    if (age >= grace_longest_ms() || (age >= long_grace && now - last.call_ms >= long_grace))
        deliver_late_relocking(long_grace, false);
    else if (stands && !still.timed) /* if that does not get it going, the one before it is next */
        audit_report(candidates_of(newest->callback));
    else if (still.may_give_up && now - last.run_ms >= grace * 9 / 8)
        deliver_late_relocking(grace, true);
}

static void release_spent_relocking(void)
{
    struct delayed *list = spent, *delayed, *next;
    spent = NULL;
    spent_count = 0;
    unlock();
    LL_FOREACH_SAFE (list, delayed, next) {
        if (!(thread_detours & DETOUR_CLOSED))
            delayed->api->clReleaseEvent(delayed->event);
        deallocate(delayed);
    }
    lock();
    stuck = false;
    lock_notify(&caught_up);
}

static unsigned tick(UNUSED struct worker *worker)
{
    reaction_look();
    do {
        if (spent_count >= RELEASED_AT_ONCE)
            release_spent_relocking();
        deliver_freed_relocking();
        if (waiting_count > MAX_DELAYED)
            deliver_relocking(waiting);
        else if (waiting && now_ms() >= next_look_ms)
            look_relocking();
    } while (flushed || waiting_count > MAX_DELAYED);
    while (spent)
        release_spent_relocking();
    uint64_t now = now_ms();
    if (waiting)
        return next_look_ms > now ? (unsigned)(next_look_ms - now) : 1;
    if (reaction_look())
        return (unsigned)grace_look_ms();
    audit_watch_calls(WATCH_FOR_CALLBACKS, false);
    return 0;
}

static bool is_behind(void)
{
    return waiting_count + spent_count > 2 * MAX_DELAYED && deliverer.alive && !stuck;
}

void await_deliverer_relocking(void)
{
    if (!is_behind() || thread_in_callback(thread_self))
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    worker_hurry(&deliverer);
    while (is_behind())
        stuck = !wait_relocking(&caught_up, deadline);
}

/* Programs that have only run on drivers which submit at once expect this of a wait. */
void await_delayed_relocking(void)
{
    if ((!flushed && !delivering) || thread_in_callback(thread_self) || !deliverer.alive)
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while ((flushed || delivering) && wait_relocking(&caught_up, deadline))
        ;
}

void delayed_after_fork(void)
{
    waiting = spent = NULL;
    waiting_count = spent_count = 0;
    flushed = delivering = false;
    worker_after_fork(&deliverer);
}
