/* What findings/ keeps in the model's records, apart from each queue's ledger. */
#ifndef CLAUTOFLUSH_FINDINGS_NOTES_H
#define CLAUTOFLUSH_FINDINGS_NOTES_H

#include "model/callback.h"
#include "model/event.h"
#include "observers/observers.h"

/* A command, with its kernel's name as it was at the launch. The handle may since be another's. */
struct work {
    struct need need;
    const char *kernel; /* NULL if it has none */
};

/* A count that is sampled now and then, and the time at which it was last seen to change. */
struct sampled {
    uint64_t value, changed_ms;
};

static inline void sample(struct sampled *sampled, uint64_t value, uint64_t now)
{
    if (value != sampled->value)
        *sampled = (struct sampled){value, now};
}

struct thread_audit {
    struct dependency *inputs; /* of the command that it is enqueuing */
    struct audited_wait *wait; /* its present one, if that may become a finding */

    /* The rest is for check mode. */
    struct candidate *early_times; /* a query for times: a finding, unless a wait comes next */
    struct candidate *long_loop;   /* it has outlasted the grace: a finding, if it gives up */
    uint64_t stalled_until_ms;     /* we are keeping it waiting, or polling */

    /* findings/reaction.c */
    _Atomic uint64_t calls; /* other than queries, and outside callbacks */
    struct activity {
        bool has_clock;
        clockid_t clock;
        struct sampled calls, cpu_ns;
        bool was_quiet, was_asleep; /* until the last late callback */
    } activity;
};

struct event_audit {
    const char *kernel;
    call_site asked_at;
    uint32_t asked_ms; /* the low bits of the time of the first query */
    uint8_t questions;
    bool has_callback;
};

struct callback_audit {
    const char *kernel;
    struct delayed *delayed;
    bool is_on_our_thread;
};

DEFINE_NOTES(audit_of, struct thread_audit, struct thread, FINDINGS_NOTES)
DEFINE_NOTES(event_audit, struct event_audit, struct event, FINDINGS_NOTES)
DEFINE_NOTES(callback_audit, struct callback_audit, struct callback, FINDINGS_NOTES)

static inline struct work event_work(const struct event *event)
{
    return (struct work){event->need, event_audit(event)->kernel};
}

static inline struct work callback_work(const struct callback *callback)
{
    return (struct work){callback->need, callback_audit(callback)->kernel};
}

#endif
