/* The CLAUTOFLUSH_* variables. They are read once, and constant afterwards. */
#ifndef CLAUTOFLUSH_OPTIONS_H
#define CLAUTOFLUSH_OPTIONS_H

#include "base/base.h"

enum mode { MODE_FIX, MODE_CHECK, MODE_EAGER, MODE_OFF };
enum log_level { LOG_QUIET, LOG_WARN, LOG_INFO, LOG_TRACE };
enum log_format { FORMAT_TEXT, FORMAT_JSON };
enum on_hang { HANG_REPORT, HANG_ABORT };

struct options {
    unsigned mode, log, log_format, on_hang; /* the enums above */
    unsigned delay_ms, hang_after_ms, grace_ms, error_exitcode;
    unsigned dump_signal;                         /* 0 for none */
    const char *log_file, *kernel_dir, *suppress; /* absolute, or NULL */

    /* A launcher that waits for the run sets this variable. See findings/tally.h. */
#define TALLY_VARIABLE "CLAUTOFLUSH_TALLY"
    const char *tally;

    bool inserts; /* the mode lets the library flush */
    bool audits;  /* findings are wanted */
};

extern HIDDEN struct options options;

/* Reads the variables, unless that is done. Prints nothing. */
void options_load(void);

/* Warns of each bad value. Separate, so that a process that never uses OpenCL stays silent. */
void options_complain(void);

const char *options_mode_name(void);

#endif
