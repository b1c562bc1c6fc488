/* Judges callbacks on commands that the program has not flushed. Check mode delays them; the
 * other modes note those that fire, and see whether the program ever flushes. */
#include "findings/auditors.h"
#include "os/memory.h"

#define MAX_FIRED 256

static struct fired {
    struct work work;
    call_site site;
    bool set_user_event;
    struct fired *prev, *next;
} * all_fired;

static unsigned fired_count;

static void forget(struct fired *fired)
{
    DL_DELETE(all_fired, fired);
    fired_count--;
    deallocate(fired);
}

static void add_fired(const struct callback *callback)
{
    while (all_fired && !ledger_owes(&all_fired->work.need))
        forget(all_fired);
    struct fired *fired = fired_count < MAX_FIRED ? allocate(sizeof *fired) : NULL;
    if (fired) {
        *fired = (struct fired){.work = callback_work(callback), .site = callback->site};
        DL_APPEND(all_fired, fired);
        fired_count++;
    }
}

void callbacks_judge(const struct queue *queue, bool setters_only)
{
    struct fired *fired, *next;
    DL_FOREACH_SAFE (all_fired, fired, next) {
        if ((!queue || fired->work.need.queue == queue) &&
            (!setters_only || fired->set_user_event)) {
            struct command call = {&api_rows[API_clSetEventCallback], fired->site, NULL};
            audit_report(ledger_candidates(&fired->work, &call, UNFLUSHED_CALLBACK));
            forget(fired);
        }
    }
}

void callbacks_forget_fired(void)
{
    while (all_fired)
        forget(all_fired);
}

void audit_callback_set(struct callback *callback, cl_event handle)
{
    await_deliverer_relocking();
    struct event *event = event_lookup(handle);
    if (!event || !ledger_owes(&event->need))
        return;
    event_audit(event)->has_callback = true;
    callback_audit(callback)->kernel = event_audit(event)->kernel;
    reaction_enrol(thread_self);
    if (audit_is_strict())
        delayed_prepare(callback, handle);
}

bool audit_callback_due(struct callback *callback, cl_int status, callback_delivery *deliver)
{
    if (audit_is_strict())
        return callback_audit(callback)->delayed && delayed_take(callback, status, deliver);
    if (ledger_owes(&callback->need))
        add_fired(callback);
    return false;
}

void audit_callback_done(struct callback *callback)
{
    if (callback_audit(callback)->delayed)
        delayed_finish(callback);
}

void audit_user_event_set(struct thread *self)
{
    const struct callback *callback = callback_calling(self);
    if (!callback)
        return;
    for (struct fired *fired = all_fired; fired; fired = fired->next)
        fired->set_user_event |= fired->work.need.queue == callback->need.queue &&
                                 fired->work.need.pos == callback->need.pos;
}
