/* Compares a plan's runs on the simulated driver, bare and with the library. Each run is a process
 * of its own, so a hang costs little and a finding belongs to one plan. */
#ifndef FUZZ_COMPARE_H
#define FUZZ_COMPARE_H

#include "random/run.h"

/* compare.c: the command line. */

extern struct options {
    const char *library, *driver; /* files */
    const char *faults;           /* as SIM_FAULTS */
    unsigned grace_ms, timeout_s;
} options;

/* trial.c: one run. */

/* For each step, the others that had got that far when it started. */
struct order {
    set started[MAX_STEPS], returned[MAX_STEPS];
};

/* Steering only ever delays a thread, so whatever a steered run does, the program can do. */
struct steering {
    unsigned delay_us;
    set delayed;        /* the steps that pause before and after */
    struct order order; /* each step waits a while for this to hold */
};

struct setup {
    bool with_library;
    bool eager;        /* the driver submits at once, besides having its faults */
    unsigned grace_ms; /* if not 0, the library is in check mode */
    struct steering steering;
};

enum ending { ENDED, HUNG, FAILED };

struct trial {
    enum ending ending;
    struct results results; /* if it ended */
    struct order order;
    bool has_finding;
    char said[2048]; /* the start of its stderr */
};

struct trial trial_run(const struct plan *plan, const struct setup *setup);

/* The program starts itself with this one argument for each run, and then calls trial_main. */
#define TRIAL_ARGUMENT "--trial"
int trial_main(void);

/* judge.c: what the runs of a plan show. */

enum verdict {
    /* With the library in its default mode. */
    ALIKE,
    CURED,
    HANGS_ANYWAY,
    UNCURED,

    /* In check mode. */
    CLEAN,
    FOUND,
    FALSE_FINDING,
    MISSED,
    NEEDS_GRACE,
    LIKE_A_GLANCE,
    MISSED_WITH_THREADS,

    /* In both. */
    TIMING,
    HARMED,
    DIFFERENT,
    BROKEN,
    BROKEN_BARE,
    VERDICTS
};

struct judgement {
    enum verdict verdict;
    char detail[2048];
};

/* Before the library is blamed, bare runs try to do what its run did. A hasty judge tries less. */
typedef struct judgement judge(const struct plan *plan, bool hasty);
judge judge_harm, judge_findings;

#endif
