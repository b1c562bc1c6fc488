/* A wait relies on what it waits for. A query or a callback may be idle curiosity, so it is judged
 * only once the program has shown that it relied on the answer. */
#include "audit.h"

#include <stdlib.h>

#define SWEEP_AT 8192
#define MAX_RELAYS 256

/* The tracker forgets an event once a flush of ours has settled it, so this table is our own. */
struct audited {
    cl_event handle;
    struct need need;
    int references;
    bool asked, has_callback;
    UT_hash_handle hh;
};

/* A callback on an event that was owed a flush. */
struct relay {
    event_callback callback;
    void *data;
    struct need need;
    struct command call;
    bool fired, set_user_event;
    unsigned owners; /* the list, and the driver */
    struct relay *prev, *next;
};

static struct audited *events;
static struct relay *relays;
static unsigned sweep_at = SWEEP_AT, relay_count;
static THREAD_LOCAL struct relay *running;

static struct audited *lookup(cl_event handle)
{
    struct audited *event;
    HASH_FIND_PTR(events, &handle, event);
    return event;
}

static void discard(struct audited *event)
{
    HASH_DEL(events, event);
    free(event);
}

static void sweep(void)
{
    struct audited *event, *next;
    HASH_ITER (hh, events, event, next)
        if (event->need.queue ? ledger_is_clear(&event->need) : !event_lookup(event->handle))
            discard(event);
    sweep_at = 2 * HASH_COUNT(events) > SWEEP_AT ? 2 * HASH_COUNT(events) : SWEEP_AT;
}

void audit_event(cl_event handle, const struct need *need)
{
    KEEP_ERRNO;
    struct audited *event = lookup(handle);
    if (event)
        discard(event);
    if (HASH_COUNT(events) >= sweep_at)
        sweep();
    if (!(event = allocate(sizeof *event)))
        return;
    *event = (struct audited){.handle = handle, .need = *need, .references = 1};
    HASH_ADD_PTR(events, handle, event);
    if (!HASH_ADDED(event))
        free(event);
}

/* A polling loop ends at its first query if the driver is quick. That shows when the program goes
 * on as if the command were done, and still has not flushed it. */
static void judge_answer(struct queue *queue)
{
    struct need told = queue->ledger.told;
    queue->ledger.told.queue = NULL;
    ledger_collect(&told, &queue->ledger.told_by, UNFLUSHED_POLL);
}

void audit_query(cl_event handle, const struct command *call, bool complete)
{
    struct audited *event = lookup(handle);
    if (!event || event->has_callback || ledger_is_clear(&event->need))
        return;
    struct ledger *ledger = &event->need.queue->ledger;
    if (event->asked) {
        ledger_collect(&event->need, call, UNFLUSHED_POLL);
    } else if (complete) {
        ledger->told = event->need;
        ledger->told_by = *call;
    }
    event->asked = true;
}

void audit_reference(cl_event handle, int change)
{
    struct audited *event = lookup(handle);
    if (!event || (event->references += change) > 0)
        return;
    if (event->need.queue && event->need.queue->ledger.told.pos == event->need.pos)
        judge_answer(event->need.queue);
    discard(event);
}

static bool behind_user_event(const struct audited *event)
{
    return !event->need.queue || event->need.queue->ledger.behind_user_event;
}

void audit_enqueue(struct queue *queue, uint64_t serial, cl_uint count, const cl_event *list,
                   const struct command *waiter)
{
    judge_answer(queue);
    for (cl_uint i = 0; i < count && list[i]; i++) {
        const struct audited *event = lookup(list[i]);
        if (event && event->need.queue != queue) {
            queue->ledger.behind_user_event |= behind_user_event(event);
            ledger_borrow(queue, &event->need, waiter, serial);
        }
    }
}

bool audit_wait_for_events(cl_uint count, const cl_event *list, const struct command *call)
{
    bool behind = false;
    const struct audited *event;
    for (cl_uint i = 0; i < count && list[i]; i++)
        if ((event = lookup(list[i])) && event->need.queue)
            ledger_flush(event->need.queue);
    for (cl_uint i = 0; i < count && list[i]; i++) {
        if ((event = lookup(list[i]))) {
            behind |= behind_user_event(event);
            ledger_collect(&event->need, call, UNFLUSHED_DEPENDENCY);
        }
    }
    return behind;
}

void audit_waited(struct queue *queue, position pos, bool succeeded)
{
    if (!succeeded || pos > queue->ledger.flushed)
        queue->ledger.flushed = pos;
    if (succeeded && queue->ledger.behind_user_event) {
        queue->ledger.behind_user_event = false;
        audit_passed_user_event();
    }
}

static void disown(struct relay *relay)
{
    if (--relay->owners == 0)
        free(relay);
}

static void unlist(struct relay *relay)
{
    DL_DELETE(relays, relay);
    relay_count--;
    disown(relay);
}

/* Judges the callbacks that have fired: those of one queue, or of all. */
static void judge_callbacks(const struct queue *queue, bool setters_only)
{
    struct relay *relay, *next;
    DL_FOREACH_SAFE (relays, relay, next) {
        if (relay->fired && (!queue || relay->need.queue == queue) &&
            (!setters_only || relay->set_user_event)) {
            ledger_collect(&relay->need, &relay->call, UNFLUSHED_CALLBACK);
            unlist(relay);
        }
    }
}

static void CL_CALLBACK run_relay(cl_event event, cl_int status, void *data)
{
    struct relay *relay = data, *outer = running;
    lock();
    relay->fired = true;
    unlock();

    running = relay;
    relay->callback(event, status, relay->data);
    running = outer;

    lock();
    disown(relay);
    unlock();
}

void audit_callback(cl_event handle, const struct command *call, event_callback *callback,
                    void **data)
{
    struct audited *event = lookup(handle);
    if (!event || ledger_is_clear(&event->need))
        return;
    event->has_callback = true; /* which may query the event as it likes */

    struct relay *relay, *next;
    DL_FOREACH_SAFE (relays, relay, next)
        if (ledger_is_clear(&relay->need))
            unlist(relay);
    if (relay_count >= MAX_RELAYS || !(relay = allocate(sizeof *relay)))
        return;
    *relay = (struct relay){*callback, *data, event->need, *call, .owners = 2};
    DL_APPEND(relays, relay);
    relay_count++;
    *callback = run_relay;
    *data = relay;
}

void audit_callback_failed(event_callback callback, void *data)
{
    if (callback == run_relay)
        disown(data);
}

void audit_sets_user_event(void)
{
    if (running)
        running->set_user_event = true;
}

void audit_passed_user_event(void)
{
    judge_callbacks(NULL, true);
}

void audit_release_queue(struct queue *queue, bool last)
{
    if (last) {
        judge_answer(queue);
        judge_callbacks(queue, false);
    }
    ledger_flush(queue);
}

void audit_at_exit(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        judge_answer(queue);
    judge_callbacks(NULL, false);
}
