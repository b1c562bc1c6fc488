/* Judges callbacks on commands that the program has not flushed. Check mode holds them back; the
 * other modes note those that fire, and see whether the program ever flushes. */
#include "findings/auditors.h"
#include "os/memory.h"

#define MAX_SUSPECTS 256

static struct suspect {
    struct need need;
    call_site site;
    bool set_user_event;
    struct suspect *prev, *next;
} * suspects;

static unsigned suspect_count;

static void dismiss(struct suspect *suspect)
{
    DL_DELETE(suspects, suspect);
    suspect_count--;
    deallocate(suspect);
}

static void add_suspect(const struct callback *callback)
{
    while (suspects && !ledger_owes(&suspects->need))
        dismiss(suspects);
    struct suspect *suspect = suspect_count < MAX_SUSPECTS ? allocate(sizeof *suspect) : NULL;
    if (suspect) {
        *suspect = (struct suspect){.need = callback->need, .site = callback->site};
        DL_APPEND(suspects, suspect);
        suspect_count++;
    }
}

void callbacks_judge(const struct queue *queue, bool setters_only)
{
    struct suspect *suspect, *next;
    DL_FOREACH_SAFE (suspects, suspect, next) {
        if ((!queue || suspect->need.queue == queue) &&
            (!setters_only || suspect->set_user_event)) {
            struct command call = {&api_rows[API_clSetEventCallback], suspect->site, NULL};
            audit_convict(ledger_charge(&suspect->need, &call, UNFLUSHED_CALLBACK));
            dismiss(suspect);
        }
    }
}

void callbacks_forget_suspects(void)
{
    while (suspects)
        dismiss(suspects);
}

void audit_callback_set(struct callback *callback, cl_event handle)
{
    await_deliverer_relocking();
    struct event *event = event_lookup(handle);
    if (!event || !ledger_owes(&event->need))
        return;
    asking_of(event)->has_callback = true;
    if (audit_is_strict())
        held_prepare(callback, handle);
}

bool audit_callback_due(struct callback *callback, cl_int status, callback_delivery *deliver)
{
    if (audit_is_strict())
        return delay_of(callback)->held && held_take(callback, status, deliver);
    if (ledger_owes(&callback->need))
        add_suspect(callback);
    return false;
}

void audit_callback_done(struct callback *callback)
{
    if (delay_of(callback)->held)
        held_finish(callback);
}

void audit_user_event_set(struct thread *self)
{
    const struct callback *callback = callback_calling(self);
    if (!callback)
        return;
    if (held_is_late(callback))
        reaction_to_user_event();
    for (struct suspect *suspect = suspects; suspect; suspect = suspect->next)
        suspect->set_user_event |=
            suspect->need.queue == callback->need.queue && suspect->need.pos == callback->need.pos;
}
