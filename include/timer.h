/* Wants the work of a program that makes no call we could act on: it sleeps, or spins on memory. */
#ifndef CLAUTOFLUSH_TIMER_H
#define CLAUTOFLUSH_TIMER_H

#include "worker.h"

extern struct worker timer_worker;

/* A queue has become active. Call it with the records locked; it may unlock for a while. */
void timer_wake(void);

#endif
