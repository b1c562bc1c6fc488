/* Whether a stall gets a report, and whether that ends the process.
 *
 * Each stall that outlasts HANG_AFTER is covered by an alarm, which is its own or that of another
 * stall with the same cause. An alarm prints a report unless its site has had too many of late.
 * Call these with the lock held: they print from deferred jobs. */
#ifndef CLAUTOFLUSH_HANGS_ALARM_H
#define CLAUTOFLUSH_HANGS_ALARM_H

#include "hangs/hang.h"

/* How long this call may last without a report. */
uint64_t alarm_limit_ms(const struct api_row *call);

/* Whether the stopwatch has passed that limit, with no alarm that still covers it. */
bool alarm_is_due(struct stopwatch *stopwatch, uint64_t limit_ms, uint64_t now);

/* Whether there is no more to say of the stall until it ends. */
bool alarm_has_reported(const struct stopwatch *stopwatch);

/* It raises none while work completes that may end the stall. */
void alarm_raise(const struct stall *stall, struct stopwatch *stopwatch);

/* Resets the stopwatch of something that has ended. If that had a report, one line withdraws it. */
void alarm_end(struct stopwatch *stopwatch, const struct api_row *call, pid_t thread);

void alarm_after_fork(void);

/* repeats.c: limits the messages from one site. */

struct admission {
    uint64_t delay_ms;  /* If it is not 0, the message must wait this long and ask again. */
    bool limits_others; /* From this message on, the site's messages are limited. */
};

/* `topic` keeps apart the kinds of message that one site can have. */
uint64_t repeats_key(unsigned topic, const struct api_row *call, call_site site);
struct admission repeats_admit(uint64_t key, uint64_t waited_ms);

/* A stall at that site has ended by itself, after this long. */
void repeats_note_end(uint64_t key, uint64_t waited_ms);

void repeats_after_fork(void);

/* failures.c: waits that have returned an error. */

#define FAILURES_KEPT 4

/* The first few, and the latest. One is NULL if memory had run out. */
extern HIDDEN struct diagnosis *failures[FAILURES_KEPT];
extern HIDDEN uint64_t failure_count;

/* The `wait_failed` hook. */
void failures_add(struct thread *self, cl_int error);
void failures_after_fork(void);

#endif
