/* Judges waits. On a strict driver, one that needs an unflushed queue lasts until another thread
 * flushes that. So in check mode it is made to last, until the flush or the end of the grace. */
#include "findings/auditors.h"
#include "findings/grace.h"
#include "flush/timer.h"
#include "os/memory.h"

struct audited_wait {
    struct dependency *needs;
    struct command call;
    bool behind_user_event;
    uint64_t since_ms;
    struct audited_wait *prev, *next;
};

static struct audited_wait *in_driver;
static struct condition flushed;

/* Makes the findings and returns 0, or else returns the time until the next look. */
static uint64_t judge(const struct audited_wait *wait)
{
    struct candidate *candidates =
        dependencies_candidates(wait->needs, &wait->call, UNFLUSHED_DEPENDENCY);
    uint64_t left = audit_is_strict() ? grace_left_ms(candidates, wait->since_ms) : 0;
    (left ? candidates_drop : audit_report)(candidates);
    return left;
}

static void unlist(struct audited_wait *wait)
{
    DL_DELETE(in_driver, wait);
    wait->prev = NULL;
}

/* On a driver that batches, the wait never returns to be judged. */
void audit_overdue_waits(uint64_t *nap_ms)
{
    struct audited_wait *wait, *next;
    DL_FOREACH_SAFE (in_driver, wait, next) {
        uint64_t left = judge(wait);
        if (!left)
            unlist(wait);
        *nap_ms = timer_sooner(*nap_ms, left);
    }
}

static void begin(struct thread *self, struct dependency *needs, const struct command *call,
                  bool behind_user_event)
{
    reaction_enrol(self);
    bool owes = needs && dependencies_owe(needs);
    struct audited_wait *wait =
        owes || (behind_user_event && !audit_is_strict()) ? allocate(sizeof *wait) : NULL;
    audit_of(self)->wait = wait;
    if (!wait) {
        dependencies_free(needs);
        return;
    }
    *wait = (struct audited_wait){needs, *call, behind_user_event, now_ms(), NULL, NULL};
    if (audit_is_strict()) {
        audit_of(self)->stalled_until_ms = UINT64_MAX;
        DL_APPEND(in_driver, wait);
        timer_wake();
    }
}

void audit_queue_wait(struct thread *self, struct queue *queue, const struct command *call,
                      bool adds_command)
{
    struct ledger *ledger = ledger_of(queue);
    struct dependency *needs = audit_take_inputs(self);
    if (adds_command)
        queries_judge_answer(queue);
    reaction_to_queue(queue);
    ledger_promise(queue);
    waits_notice_flush();
    delayed_notice_flush();

    if (adds_command && queue->out_of_order) {
        for (const struct dependency *each = ledger->dependencies; each; each = each->next)
            if (each->binds_later)
                dependencies_add(&needs, &each->work, queue->id);
    } else {
        dependencies_add(&needs, &(struct work){.need = queue_whole(queue)}, queue->id);
    }
    bool behind_user_event = ledger->behind_user_event;
    ledger->behind_user_event = false;
    begin(self, needs, call, behind_user_event);
}

void audit_queue_wait_end(struct queue *queue, position pos)
{
    ledger_flush(queue, pos);
    ledger_end_promise(queue);
}

void audit_event_wait(struct thread *self, cl_uint count, const cl_event *events,
                      const struct command *call)
{
    const struct event *event;
    for (cl_uint i = 0; i < count && events[i]; i++)
        if ((event = event_find(self, events[i])) && event->need.queue)
            audit_flush(event->need.queue);

    struct dependency *needs = NULL;
    bool behind_user_event = false;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        if (!(event = event_find(self, events[i])))
            continue;
        struct work work = event_work(event);
        const struct queue *queue = work.need.queue;
        behind_user_event |= !queue || ledger_of(queue)->behind_user_event;
        if (queue)
            dependencies_add(&needs, &work, queue->id);
    }
    begin(self, needs, call, behind_user_event);
}

void waits_notice_flush(void)
{
    lock_notify(&flushed);
}

static void end_relocking(struct audited_wait *wait, bool refused)
{
    if (wait->prev)
        unlist(wait);
    for (uint64_t left; !refused && (left = judge(wait));)
        wait_relocking(&flushed, now_ms() + left);
    if (!refused && wait->behind_user_event)
        callbacks_judge(NULL, true);
    dependencies_free(wait->needs);
    deallocate(wait);
}

void audit_wait_end_relocking(struct thread *self, bool refused)
{
    struct audited_wait *wait = audit_of(self)->wait;
    audit_of(self)->wait = NULL;
    if (wait)
        end_relocking(wait, refused);
    if (!audit_is_strict())
        return;
    audit_of(self)->stalled_until_ms = 0;
    queries_judge(&audit_of(self)->early_times);
    await_delayed_relocking();
    await_printing_relocking();
}

struct candidate *await_flush_relocking(const struct work *work, const struct command *call)
{
    for (uint64_t since = now_ms();; wait_relocking(&flushed, now_ms() + grace_look_ms())) {
        struct candidate *candidates = ledger_candidates(work, call, UNFLUSHED_POLL);
        uint64_t age = now_ms() - since;
        if (age >= grace_ms() || grace_is_paid(candidates) || grace_is_needless(candidates, age)) {
            grace_pay(candidates);
            return candidates;
        }
        candidates_drop(candidates);
    }
}

void waits_after_fork(void)
{
    while (in_driver)
        unlist(in_driver);
}
