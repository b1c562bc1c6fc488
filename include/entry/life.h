/* Start-up, fork and exit. Call these unlocked.
 *
 * These are all the library's hooks outside OpenCL:
 *
 *   dlsym                    entry/lookup.c: reaches programs that open OpenCL themselves
 *   dup2, dup3               entry/redirection.c: follows a redirected stderr
 *   exit                     entry/life.c: see below
 *   __asan_default_options   entry/life.c: lets AddressSanitizer start behind a preload
 *   pthread_atfork           entry/life.c, from the first OpenCL call on
 *   a thread-specific key    calls/thread.c: drops a thread's record
 *   DUMP_SIGNAL's handler    hangs/, only if that is set
 *
 * Drivers register exit handlers whenever they like, and the last registered runs first. So several
 * hooks try to get ahead of them, and the first of these to run does the work:
 *
 *   1. the exported exit(), on any thread;
 *   2. a destructor of the main thread, for a return from main;
 *   3. an atexit handler from the timer's first start, for a layer and for musl;
 *   4. clDeinitLayer, after which the library calls no driver.
 *
 * Then comes the library's destructor, in which the observers say their last, and after it the
 * on_exit handler with which ERROR_EXITCODE replaces the status. */
#ifndef CLAUTOFLUSH_ENTRY_LIFE_H
#define CLAUTOFLUSH_ENTRY_LIFE_H

#include <stdbool.h>

/* The program makes its first OpenCL call, in this process or in a child of it. This may come
 * before our constructor has run, and before our fork handler has in a child. */
void life_start(void);

/* Only the first call does anything. */
void life_before_exit(void);

/* Whether the drivers' exit handlers have run. That can be the first that a layer sees of exit. */
bool life_is_unloading(void);

#endif
