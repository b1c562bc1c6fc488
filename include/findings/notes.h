/* What findings/ keeps in the model's records, apart from each queue's ledger. */
#ifndef CLAUTOFLUSH_FINDINGS_NOTES_H
#define CLAUTOFLUSH_FINDINGS_NOTES_H

#include "model/callback.h"
#include "model/event.h"
#include "observers/observers.h"

struct thread_audit {
    struct debt *inputs; /* of the command that it is enqueuing */
    struct claim *claim; /* of its present wait */

    /* The rest is for check mode. */
    struct charge *suspicion; /* a query for times, which is a finding unless a wait comes next */
    _Atomic uint64_t calls;   /* other than queries */
    struct vigil {
        bool has_clock;
        clockid_t clock;
        uint64_t calls, queries, cpu_ns, sleeps; /* when it was last looked at */
        enum { VIGIL_NONE, VIGIL_SAMPLED, VIGIL_BLOCKED, VIGIL_RUNNING } state;
    } vigil;
};

/* The program's queries of one event. */
struct asking {
    uint8_t questions;
    bool has_callback;
    uint64_t asked_ms;
    call_site asked_at;
};

struct delay {
    struct held *held;
};

DEFINE_NOTES(audit_of, struct thread_audit, struct thread, FINDINGS_NOTES)
DEFINE_NOTES(asking_of, struct asking, struct event, FINDINGS_NOTES)
DEFINE_NOTES(delay_of, struct delay, struct callback, FINDINGS_NOTES)

#endif
