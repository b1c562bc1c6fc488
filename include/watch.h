/* Notices a blocking call or a polling loop that outlasts HANG_AFTER.
 * Call these with the records locked. Those marked so may unlock for a while. */
#ifndef CLAUTOFLUSH_WATCH_H
#define CLAUTOFLUSH_WATCH_H

#include "worker.h"

extern struct worker watch_worker;

/* A blocking call that will wait for up to `room` needs. NULL, which the others accept, when hang
 * reports are off. */
struct watch *watch_new(const struct command *call, unsigned room);
void watch_add(struct watch *watch, const struct need *need);
void watch_start(struct watch *watch); /* may unlock */
void watch_end(struct watch *watch);   /* may unlock */

/* The program has queried the event. May unlock. */
void watch_poll(struct event *event, const struct command *call, bool complete);

void watch_after_fork(void);

#endif
