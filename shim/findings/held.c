/* A strict driver calls no callback on an unflushed command. So check mode holds one back until the
 * program flushes or the grace runs out, and then delivers it from a thread of its own. */
#include "drivers/driver.h"
#include "findings/auditors.h"
#include "os/memory.h"
#include "os/worker.h"

#define MAX_HELD 4096 /* beyond it, the oldest is delivered and not judged */
#define MAX_DELAYS 3
#define RELEASED_AT_ONCE 256
#define AWAIT_MS 1000
#define REACTION_NAP_MS 5

struct held {
    struct job retention;
    const union api *api;
    struct callback *callback; /* NULL once it has run, and only the event is left to release */
    cl_event event;
    cl_int status;
    callback_delivery *deliver;
    struct sites sites;
    uint64_t since_ms;
    bool late;
    struct charge *inherited; /* from the late callback that set this one */
    struct held *prev, *next;
};

static struct held *waiting, *spent;
static unsigned waiting_count, spent_count;
static bool stuck;      /* in a callback, since the program last waited for it to catch up */
static bool flushed;    /* since the list was last gone through */
static bool delivering; /* one that a flush has freed */
static uint64_t sampled_ms;
static struct condition caught_up;

static unsigned tick(struct worker *worker);
static struct worker deliverer = {
    .name = "clautoflush-cb", .loss = "callbacks are not held back, or judged", .tick = tick};

static struct charge *charge(const struct callback *callback)
{
    struct command call = {&api_rows[API_clSetEventCallback], callback->site, NULL};
    return ledger_charge(&callback->need, &call, UNFLUSHED_CALLBACK);
}

/* From now on a query must agree with what the callback has told the program. */
static void reveal(const struct need *need)
{
    if (need->pos > ledger_of(need->queue)->revealed)
        ledger_of(need->queue)->revealed = need->pos;
}

/* A little more than the grace, since a program's own work tends to last a round time. */
static uint64_t delay_ms(const struct held *held)
{
    return grace_ms(held->sites) * 9 / 8;
}

bool held_is_late(const struct callback *callback)
{
    return callback && delay_of(callback)->held && delay_of(callback)->held->late;
}

static void retain(struct job *job)
{
    const struct held *held = (struct held *)job;
    held->api->clRetainEvent(held->event);
}

void held_prepare(struct callback *callback, cl_event event)
{
    struct held *held = allocate(sizeof *held);
    if (!held)
        return;
    *held = (struct held){.retention.run = retain,
                          .api = callback->need.queue->driver->api,
                          .callback = callback,
                          .event = event,
                          .sites = {callback->need.command.site, callback->site}};
    if (held_is_late(callback_calling(thread_self)))
        held->inherited = reaction_pass_on();
    delay_of(callback)->held = held;
    worker_wake(&deliverer); /* now, to learn in time whether it can start */
    lock_defer(&held->retention);
}

bool held_take(struct callback *callback, cl_int status, callback_delivery *deliver)
{
    struct held *held = delay_of(callback)->held;
    struct ledger *ledger = ledger_of(callback->need.queue);
    if (deliverer.failed || callback->inherited)
        return false;

    /* A queue's callbacks keep their order, so a free one still follows those that are held. */
    bool owed = ledger_owes(&callback->need);
    if (!ledger->held && (!owed || !delay_ms(held))) {
        if (owed && grace_was_guilty(held->sites))
            audit_convict(charge(callback));
        reveal(&callback->need);
        return false;
    }
    held->status = status;
    held->deliver = deliver;
    held->since_ms = now_ms();
    DL_APPEND(waiting, held);
    ledger->held++;
    flushed |= !owed;
    if (++waiting_count == 1 || waiting_count > MAX_HELD || !owed)
        worker_hurry(&deliverer);
    return true;
}

/* The event is released on our thread, since the driver may be holding its lock on this one. */
void held_finish(struct callback *callback)
{
    struct held *held = delay_of(callback)->held;
    delay_of(callback)->held = NULL;
    held->callback = NULL;
    LL_PREPEND(spent, held);
    spent_count++;
    worker_wake(&deliverer);
}

void held_notice_flush(void)
{
    if (waiting) {
        flushed = true;
        worker_hurry(&deliverer);
    }
}

static void deliver_relocking(struct held *held)
{
    struct callback *callback = held->callback;
    struct ledger *ledger = ledger_of(callback->need.queue);
    DL_DELETE(waiting, held);
    waiting_count--;
    reveal(&callback->need);
    unlock();
    held->deliver(callback, held->event, held->status);
    lock();
    if (ledger->held)
        ledger->held--;
}

static void deliver_freed_relocking(void)
{
    delivering = true;
    while (flushed) {
        flushed = false;
        struct held *held, *next;
        DL_FOREACH_SAFE (waiting, held, next) /* only this thread takes any off the list */
            if (!ledger_owes(&held->callback->need))
                deliver_relocking(held);
    }
    delivering = false;
    lock_notify(&caught_up);
}

/* The threads are sampled halfway through the delay, so that the second half shows which are quiet.
 * Returns the milliseconds until the next visit, or 0 if the oldest has been delivered. */
static uint64_t visit_oldest_relocking(void)
{
    struct held *held = waiting;
    uint64_t now = now_ms(), delay = delay_ms(held), half = held->since_ms + delay / 2;
    if (waiting_count > MAX_HELD) {
        deliver_relocking(held);
        return 0;
    }
    if (now < half)
        return half - now;
    /* A program that is still making calls may have yet to reach its flush, or its wait. */
    bool is_busy = now >= sampled_ms + delay / 2 && now < held->since_ms + MAX_DELAYS * delay &&
                   reaction_saw_calls();
    if (delay && (sampled_ms < half || is_busy)) {
        reaction_sample();
        sampled_ms = now;
    }
    if (now < sampled_ms + delay / 2)
        return sampled_ms + delay / 2 - now;

    struct charge *charges = charge(held->callback);
    LL_CONCAT(charges, held->inherited);
    held->inherited = NULL;
    held->late = true;
    grace_pay(held->sites, false);
    reaction_expect(charges, held->sites);
    deliver_relocking(held);
    reaction_delivered();
    return 0;
}

static void release_spent_relocking(void)
{
    struct held *list = spent, *held, *next;
    spent = NULL;
    spent_count = 0;
    unlock();
    LL_FOREACH_SAFE (list, held, next) {
        if (!(thread_detours & DETOUR_CLOSED))
            held->api->clReleaseEvent(held->event);
        charges_drop(held->inherited);
        deallocate(held);
    }
    lock();
    stuck = false;
    lock_notify(&caught_up);
}

static unsigned tick(UNUSED struct worker *worker)
{
    uint64_t nap = 0;
    do {
        if (spent_count >= RELEASED_AT_ONCE)
            release_spent_relocking();
        deliver_freed_relocking();
    } while (waiting && !(nap = visit_oldest_relocking()));
    while (spent)
        release_spent_relocking();
    return reaction_poll() ? REACTION_NAP_MS : (unsigned)nap;
}

static bool is_behind(void)
{
    return waiting_count + spent_count > 2 * MAX_HELD && deliverer.alive && !stuck;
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
void await_held_relocking(void)
{
    if ((!flushed && !delivering) || thread_in_callback(thread_self) || !deliverer.alive)
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while ((flushed || delivering) && wait_relocking(&caught_up, deadline))
        ;
}

void held_after_fork(void)
{
    waiting = spent = NULL;
    waiting_count = spent_count = 0;
    flushed = delivering = false;
    worker_after_fork(&deliverer);
}
