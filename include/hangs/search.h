/* Follows what a stall waits for, and writes the chain into a diagnosis. Call these with the lock
 * held. */
#ifndef CLAUTOFLUSH_HANGS_SEARCH_H
#define CLAUTOFLUSH_HANGS_SEARCH_H

#include "hangs/hang.h"

#define MAX_VISITS 256

/* A breadth-first search along the edges. */
struct search {
    unsigned count;
    bool overflowed;
    struct visit {
        struct need need;
        const struct edge *edge; /* The edge that led here, or NULL at the start. */
        unsigned parent;         /* The visit from which that edge leads. */
    } visits[MAX_VISITS];
};

/* These add a step to the chain, unless it repeats the last. The first is for a command of that
 * queue and position, for a user event, or with neither for a callback. */
void chain_add(struct diagnosis *found, const struct command *command, const struct queue *queue,
               position pos, unsigned user_event);
void chain_add_need(struct diagnosis *found, const struct need *need);

/* The user event behind a gated need. `found`, unless it is NULL, gets the chain. */
const struct user_event *chain_follow_gates(struct diagnosis *found, const struct need *need);

/* Fills the search with all that the needs depend on, and that has not been seen to end. */
void search_all(struct search *search, const struct need *needs, unsigned count);

/* The same; but if that includes an unflushed queue, it adds the chain and returns that queue.
 * `flushes` says that the stalled call itself flushes the queues that the needs name. */
const struct queue *search_unflushed(struct diagnosis *found, struct search *search,
                                     const struct need *needs, unsigned count, bool flushes);

/* Adds a command that waits for what no event shows, if one has not been seen to end. */
bool search_add_opaque(struct diagnosis *found, const struct search *search);

/* Adds the kernels, on the queues that were searched, that have not been seen to end. */
void search_add_launches(struct diagnosis *found, const struct search *search);

/* launch_list.c */

/* Adds such kernels of one queue, up to the need. Returns the number of their launches. */
uint64_t launch_list_add(struct diagnosis *found, const struct need *need);

struct step launch_step(const struct kept_launch *kept, unsigned queue);

/* The command's kernel. While its launch is kept, that is right even if the handle was reused. */
void launch_describe(const struct queue *queue, position pos, const struct command *command,
                     struct kernel_info *kernel);

#endif
