/* The launcher: runs a program with libclautoflush.so preloaded. It has one thread. */
#ifndef CLAUTOFLUSH_LAUNCHER_H
#define CLAUTOFLUSH_LAUNCHER_H

#include "os/base.h"

/* Its own exit statuses, which are those of env(1). */
enum { LAUNCHER_FAILED = 125, CANNOT_RUN = 126, NOT_FOUND = 127 };

/* Prints one line and exits. */
_Noreturn void fail(int status, const char *format, ...) PRINTF(2);

/* These fail when memory has run out. */
char *formatted(const char *format, ...) PRINTF(1);
void set_variable(const char *name, const char *value);

struct command {
    char **program; /* with its arguments */
    bool require_opencl, probe;
    const char *driver; /* the file that --probe names, or NULL */
};

/* Sets the variables from the options, checks them all and loads `options`. */
struct command command_parse(char **words);

/* The folder that the launcher is in, with links resolved and no final slash. */
const char *own_folder(void);

const char *find_library(void);

/* Sets up the environment so that programs load the library. */
void preload(const char *library);

_Noreturn void execute(char **program);

/* From here on, signals are kept for the program and do not end the launcher. */
void hold_signals(void);

/* Runs the program as a child, passes signals on to it, and returns its status from waitpid. */
int supervise(char **program);

/* The processes of the run leave their hang reports in a file, which these make, pass on to stderr
 * and remove. Call the first after verdict_prepare(). */
void relay_open(void);
void relay_pass_on(void);
void relay_close(void);

/* Ends as a process with that status did. */
_Noreturn void end_like(int status);

/* Makes the file in which the processes of the run leave their findings. */
void verdict_prepare(void);

/* Reads and removes that file, and prints the summary. Returns whether the run has failed. */
bool verdict_give(bool require_opencl);

#endif
