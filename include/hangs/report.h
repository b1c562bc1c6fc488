/* Words and sends the messages about stalls. Call these unlocked. */
#ifndef CLAUTOFLUSH_HANGS_REPORT_H
#define CLAUTOFLUSH_HANGS_REPORT_H

#include "hangs/hang.h"
#include "sites/site.h"

#define OTHER_WAITERS_KEPT 32

/* The other threads that are stalled for the same cause. */
struct other_waiters {
    unsigned count;
    struct waiter {
        pid_t thread;
        struct command call;
        struct anchor anchor;
    } first[OTHER_WAITERS_KEPT];
};

/* A message under construction, and the debug information that names its places. */
struct writer {
    struct message message;
    struct symbols *symbols;

    /* Why a place that it has named lacks the user's line. The later reasons take precedence. */
    enum { NOTHING_LACKS, LACKS_DEBUG_INFO, LACKS_WRAPPERS_CALLER, LACKS_PYTHON } lacks;
    char module_without_lines[64];

    /* Many kernels are often launched from one site, which is slow to look up. */
    call_site last_site;
    struct place last_place;
};

/* places.c */

/* The site, with the stack of a thread that is still in the call if there is an anchor. */
call_site writer_unwind(struct writer *writer, call_site site, const struct anchor *anchor);

/* These add to the text and to the JSON. The second adds lines that say where it stands. */
void writer_put_site(struct writer *writer, const char *key, call_site site);
void writer_put_callback(struct writer *writer, const struct running_callback *callback,
                         const char *indent);

/* If the user's lines are missing, adds one line that says what would bring them. */
void writer_put_remedy(struct writer *writer);

/* The hooks that give a site its stack where the findings do not. */
void places_add_hooks(struct observer *observer);

/* report.c. The caller opens the writer's symbols, and has unwound the stall's site. */

void hang_print(struct writer *writer, const struct diagnosis *found, struct other_waiters *others,
                const char *last_line);
void hang_print_slow(struct writer *writer, const struct diagnosis *found);
void hang_print_failure(struct writer *writer, const struct diagnosis *found);
void hang_print_withdrawal(const char *call, pid_t thread, uint64_t waited_ms);

/* Adds a failed wait to a message that has begun. */
void hang_put_failure(struct writer *writer, const struct diagnosis *found);

/* verdicts.c and advice.c */
void verdict_put_cause(struct writer *writer, const struct diagnosis *found);
void advice_put(struct writer *writer, const struct diagnosis *found);
void advice_put_for_failure(struct message *message, const struct diagnosis *found);

/* deliver.c: as message_send(), but also to where the user is looking if stderr is captured. */
void hang_send(struct message *message);

/* The driver's error for such a query does not say that the command is unfinished. */
static inline bool polls_times(const struct diagnosis *found)
{
    return found->stall.call.call == &api_rows[API_clGetEventProfilingInfo];
}

/* Whether this is serial mode's own wait for a launch, or the launch's call before that. */
static inline bool is_serial_launch(const struct diagnosis *found)
{
    return options.mode == MODE_SERIAL && found->stall.call.call->kind == KIND_LAUNCH;
}

#endif
