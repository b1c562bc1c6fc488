/* Runs one of child.h's jobs in a process of its own, under a time limit. */
#ifndef CLAUTOFLUSH_PROBE_PROCESS_H
#define CLAUTOFLUSH_PROBE_PROCESS_H

#include "os/base.h"

enum outcome { ENDS_RIGHT, HANGS, GOES_WRONG, CRASHES, NOT_RUN, OUTCOMES };

struct job {
    const char *arguments[8]; /* the program's name first, and NULL last */
    const char *library;      /* to preload, or NULL for a bare run */
    const char *rules;        /* for the library, in place of the user's; or NULL */
    bool quick_timer;         /* its timer has its shortest delay, unless the user chose one */
    bool logs;                /* the library prints its messages, as JSON */
    unsigned limit_ms;        /* from the ready line to the right line, on an idle machine */
    bool overwrites_freed_memory;

    /* If not NULL, it is given each line of output, and may change it. */
    void (*listener)(char *line, void *data);
    void *data;
};

struct run {
    enum outcome outcome;
    char detail[640]; /* why it did not end right, where more than the outcome is known */
};

/* Ends the probe if the child cannot be started, or says that it cannot do its job at all. */
struct run process_run(const struct job *job);

#endif
