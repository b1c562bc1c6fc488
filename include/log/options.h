/* The CLAUTOFLUSH_* variables. They are read once, and constant afterwards. */
#ifndef CLAUTOFLUSH_LOG_OPTIONS_H
#define CLAUTOFLUSH_LOG_OPTIONS_H

#include "os/base.h"

enum mode { MODE_FIX, MODE_CHECK, MODE_EAGER, MODE_SERIAL, MODE_OFF };
enum log_level { LOG_QUIET, LOG_WARN, LOG_NOTICE, LOG_INFO, LOG_TRACE };
enum log_format { FORMAT_TEXT, FORMAT_JSON };
enum on_hang { HANG_REPORT, HANG_ABORT };

/* Each set of rules for a driver, and its name. drivers/rules.h says what a set must define. */
#define RULE_SETS(X)                                                                               \
    X(cautious, "cautious")                                                                        \
    X(plain, "plain")                                                                              \
    X(pocl, "pocl")                                                                                \
    X(intel_cpu, "intel-cpu")                                                                      \
    X(nvidia, "nvidia")                                                                            \
    X(xrt, "xrt")                                                                                  \
    X(clover, "clover")                                                                            \
    X(clvk, "clvk")                                                                                \
    X(oclgrind, "oclgrind")                                                                        \
    X(rusticl, "rusticl")                                                                          \
    X(rusticl_locked_callbacks, "rusticl-locked-callbacks")                                        \
    X(rusticl_unsafe_waits, "rusticl-unsafe-waits")                                                \
    X(waiting_flush, "waiting-flush")

#define RULES_ENUMERATOR(id, name) RULES_##id,
enum rules { RULES_auto, RULE_SETS(RULES_ENUMERATOR) };

/* DELAY_MS is unset, so the timer chooses. */
#define DELAY_LEARNT (~0U)

struct options {
    unsigned mode, log, log_format, on_hang, rules; /* the enums above */
    unsigned delay_ms, flush_every, hang_after_ms, grace_ms, error_exitcode;
    unsigned dump_signal;                         /* 0 for none */
    const char *log_file, *kernel_dir, *suppress; /* absolute, or NULL */

    /* A launcher that waits for the run sets this variable. See findings/tally.h. */
#define TALLY_VARIABLE "CLAUTOFLUSH_TALLY"
    const char *tally;

    /* The launcher sets this variable to the process id of the program that it starts. */
#define LAUNCHED_VARIABLE "CLAUTOFLUSH_LAUNCHED"
    long launched;

    bool inserts; /* the mode lets the library flush */
};

extern HIDDEN struct options options;

/* Reads the variables, unless that is done. Prints nothing. */
void options_load(void);

/* Warns of each bad value and unknown name. It is separate, so that a process that never uses
 * OpenCL stays silent. */
void options_complain(void);

const char *options_mode_name(void);

#endif
