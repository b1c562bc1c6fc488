/* Follows what a stall waits for, and writes the chain into a diagnosis. Call these with the lock
 * held. */
#ifndef CLAUTOFLUSH_HANGS_SEARCH_H
#define CLAUTOFLUSH_HANGS_SEARCH_H

#include "hangs/hang.h"

#define MAX_VISITS 256

/* A breadth-first search along the edges. */
struct search {
    unsigned count;
    struct visit {
        struct need need;
        const struct edge *edge; /* that led here, */
        unsigned parent;         /* from this visit */
    } visits[MAX_VISITS];
};

void chain_add(struct diagnosis *found, const struct command *command, unsigned queue,
               unsigned user_event);
void chain_add_need(struct diagnosis *found, const struct need *need);

/* The user event behind a gated need. `found`, unless it is NULL, gets the chain. */
const struct user_event *chain_follow_gates(struct diagnosis *found, const struct need *need);

/* Fills the search with all that the needs depend on. If it meets an unflushed queue first, it
 * stops, adds the chain and returns that queue. `flushes` says that the call flushes the needs'
 * own. */
const struct queue *search_unflushed(struct diagnosis *found, struct search *search,
                                     const struct need *needs, unsigned count, bool flushes);

/* Adds a command that waits for what no event shows, if one has not been seen to end. */
bool search_add_opaque(struct diagnosis *found, const struct search *search);

/* Adds the kernels, on the queues that were searched, that have not been seen to end. */
void search_add_launches(struct diagnosis *found, const struct search *search);

#endif
