/* The program's own flushes, and the commands that wait for others. Findings are judged by these
 * alone, so that neither our flushes nor the driver's habits change them.
 * Call these with the lock held. */
#ifndef CLAUTOFLUSH_FINDINGS_LEDGER_H
#define CLAUTOFLUSH_FINDINGS_LEDGER_H

#include "findings/candidate.h"

/* Something that a command, or a call, waits for. */
struct dependency {
    struct work work;
    position from;        /* the command that waits */
    bool binds_later;     /* the commands after it wait too, as they do on an in-order queue */
    unsigned waiter;      /* the queue to name in a finding */
    struct ledger *owner; /* NULL for what a call waits for */
    uint64_t walk;
    struct dependency *walk_next, *prev, *next;
};

struct ledger {
    position flushed;  /* by the program, or excused by a finding */
    position created;  /* the queue's commands begin after this */
    position revealed; /* a callback has told the program that this much has run */
    position promised; /* the waits in progress flush this much, unless the driver refuses them */
    unsigned promises;
    unsigned dependency_count;
    struct dependency *dependencies;
    call_site created_at;

    uint64_t walk;
    struct dependency *cursor, *latest;

    /* findings/queries.c */
    struct answer {
        struct work work; /* an unflushed command that this query found complete */
        struct command query;
    } answer;
    uint64_t fresh_since_ms;
    unsigned fresh_markers; /* queried once each since the last flush */

    bool behind_user_event; /* findings/audit.c */

    /* findings/leftovers.c */
    struct work last_work; /* the last command that does something, unlike a marker */
    struct need last_signal;

    unsigned delayed;        /* findings/delayed.c */
    struct sampled enqueued; /* findings/reaction.c */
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

/* Adds the work to a list, unless it is plain that no flush is owed for it. */
void dependencies_add(struct dependency **list, const struct work *work, unsigned waiter);
void dependencies_free(struct dependency *list);

/* The command at `from` has been accepted. The ledger takes over the list. */
void ledger_depend(struct queue *queue, struct dependency *list, position from, bool binds_later);

/* Whether these wait, however indirectly, for an unflushed command. */
bool dependencies_owe(struct dependency *list);
bool ledger_owes(const struct need *need);

/* One candidate for each queue that is owed a flush, if `call` relies on these. `kind` is for the
 * commands themselves; what they wait for is an unflushed dependency. */
struct candidate *dependencies_candidates(struct dependency *list, const struct command *call,
                                          enum finding_kind kind);
struct candidate *ledger_candidates(const struct work *work, const struct command *call,
                                    enum finding_kind kind);

#endif
