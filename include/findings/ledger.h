/* The program's own flushes, and its debts: the commands that wait for others. Findings are judged
 * by these alone, so that neither our flushes nor the driver's habits change them.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_FINDINGS_LEDGER_H
#define CLAUTOFLUSH_FINDINGS_LEDGER_H

#include "findings/charge.h"
#include "observers/observers.h"

/* Something that a command, or a call, waits for. */
struct debt {
    struct need need;
    position from;         /* the command that waits */
    bool binds_later;      /* the commands after it wait too, as they do on an in-order queue */
    unsigned waiter;       /* the queue to name in a finding */
    struct ledger *debtor; /* NULL for what a call waits for */
    uint64_t walk;
    struct debt *walk_next, *prev, *next;
};

struct ledger {
    position flushed;  /* by the program, or excused by a finding */
    position created;  /* the queue's commands begin after this */
    position revealed; /* a callback has told the program that this much has run */
    position promised; /* the waits in progress flush this much, unless the driver refuses them */
    unsigned promises;
    struct debt *debts;
    unsigned debt_count;

    uint64_t walk;
    struct debt *cursor, *latest;

    /* findings/queries.c */
    struct answer {
        struct need need; /* an unflushed command that this query found complete */
        struct command query;
    } answer;
    unsigned fresh_markers; /* queried once each since the last flush */
    uint64_t fresh_since_ms;

    /* findings/audit.c */
    bool behind_user_event;
    struct need last_result; /* the last command whose effect the host could watch in memory */
    struct need last_signal;

    unsigned held; /* findings/held.c */
};

DEFINE_NOTES(ledger_of, struct ledger, struct queue, FINDINGS_NOTES)

/* Gives a new queue an empty ledger. */
void ledger_open(struct queue *queue);

/* The program flushes the queue up to `pos`. */
void ledger_flush(struct queue *queue, position pos);

/* A wait that will flush the queue begins, and ends. */
void ledger_promise(struct queue *queue);
void ledger_end_promise(struct queue *queue);

bool ledger_is_flushed(const struct need *need);

/* Adds the need to a list, unless it is plain that no flush is owed for it. */
void debts_add(struct debt **debts, const struct need *need, unsigned waiter);
void debts_free(struct debt *debts);

/* The command at `from` has been accepted. The ledger takes over the list. */
void ledger_borrow(struct queue *queue, struct debt *debts, position from, bool binds_later);

/* An unflushed command that these wait for, however indirectly, or NULL. The pointer is good until
 * the ledgers change. */
const struct need *debts_owe(struct debt *debts);
const struct need *ledger_owes(const struct need *need);

/* One charge for each queue that is owed a flush, if `call` relies on these. `kind` is for the
 * commands themselves; what they wait for is an unflushed dependency. */
struct charge *debts_charge(struct debt *debts, const struct command *call, enum finding_kind kind);
struct charge *ledger_charge(const struct need *need, const struct command *call,
                             enum finding_kind kind);

#endif
