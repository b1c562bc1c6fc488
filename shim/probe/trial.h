/* Runs a scenario on a device, bare or under the library, and says what the two outcomes mean. */
#ifndef CLAUTOFLUSH_PROBE_TRIAL_H
#define CLAUTOFLUSH_PROBE_TRIAL_H

#include "process.h"

struct device {
    const char *file, *id; /* as a child takes them */
    const char *name, *driver, *version;
};

/* What the runs on one device have in common. */
struct trial {
    const struct device *device;
    const char *work; /* what the commands are made of */
    const char *library;
    const char *rules; /* in place of the user's choice, or NULL */
    bool hurried;      /* a run under the library gets less time */
};

enum verdict { FINE, CURED, UNCURED, HARMED, UNTRIED, VERDICTS };

struct row {
    const char *topic, *scenario;
    bool owes_flush;
    struct run bare, with_library;
    enum verdict verdict;
};

/* An empty scenario only sets the stage up. */
struct job trial_bare_job(const struct trial *trial, const char *scenario);
struct job trial_library_job(const struct trial *trial, const char *scenario);

/* The first fills in a row's bare run. The second adds the library's run, and the verdict. */
void trial_run_bare(const struct trial *trial, struct row *row);
void trial_judge(const struct trial *trial, struct row *row);

#endif
