#include "log/variables.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define SPACES " \t\r\n"
#define BOM "\xef\xbb\xbf"

static const char *const modes[] = {"fix", "check", "eager", "serial", "off", NULL};
static const char *const levels[] = {"quiet", "warn", "notice", "info", "trace", NULL};
static const char *const formats[] = {"text", "json", NULL};
static const char *const reactions[] = {"report", "abort", NULL};

#define RULES_NAME(id, name) name,
#define RULES_IN_SENTENCE(id, name) ", " name
const char *const rule_names[] = {"auto", RULE_SETS(RULES_NAME) NULL};

/* The signals that can be caught and that report no fault, apart from the real-time ones. */
static const char *const signal_names[] = {
    [SIGHUP] = "HUP",   [SIGINT] = "INT",     [SIGQUIT] = "QUIT", [SIGUSR1] = "USR1",
    [SIGUSR2] = "USR2", [SIGALRM] = "ALRM",   [SIGTERM] = "TERM", [SIGCHLD] = "CHLD",
    [SIGCONT] = "CONT", [SIGTSTP] = "TSTP",   [SIGTTIN] = "TTIN", [SIGTTOU] = "TTOU",
    [SIGURG] = "URG",   [SIGPROF] = "PROF",   [SIGIO] = "IO",     [SIGVTALRM] = "VTALRM",
    [SIGPWR] = "PWR",   [SIGWINCH] = "WINCH",
};

const char *trim(const char *text, size_t *length)
{
    if (!strncmp(text, BOM, strlen(BOM)))
        text += strlen(BOM);
    text += strspn(text, SPACES);
    *length = strlen(text);
    while (*length && strchr(SPACES, text[*length - 1]))
        --*length;
    return text;
}

char *absolute_path(const char *path, size_t length)
{
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0), *result;
    if (asprintf(&result, "%s%s%.*s", folder ? folder : "", folder && folder[1] ? "/" : "",
                 (int)length, path) < 0)
        result = NULL;
    free(folder);
    return result;
}

static bool is_word(const char *word, const char *text, size_t length)
{
    return word && strlen(word) == length && !strncasecmp(word, text, length);
}

static bool parse_word(const struct variable *variable, const char *text, size_t length)
{
    for (unsigned i = 0; variable->words[i]; i++) {
        if (is_word(variable->words[i], text, length)) {
            *variable->value = i;
            return true;
        }
    }
    return false;
}

/* This does not use strtod, which follows the program's locale. */
static bool parse_number(const struct variable *variable, const char *text, size_t length)
{
    uint64_t value = 0, unit = variable->scale, most = unit * variable->most;
    bool decimals = false, digits = false;
    for (const char *c = text; c < text + length; c++) {
        if (*c == '.' && !decimals && unit > 1) {
            decimals = true;
            continue;
        }
        if (decimals)
            unit /= 10;
        else
            value *= 10;
        value += (uint64_t)(*c - '0') * unit;
        if (*c < '0' || *c > '9' || unit == 0 || value > most)
            return false;
        digits = true;
    }
    if (digits)
        *variable->value = (unsigned)value;
    return digits;
}

static bool parse_signal(const struct variable *variable, const char *text, size_t length)
{
    unsigned number = 0;
    const struct variable numeric = {.value = &number, .most = (unsigned)SIGRTMAX, .scale = 1};
    if (!parse_number(&numeric, text, length)) {
        size_t prefix = strncasecmp(text, "SIG", 3) ? 0 : 3;
        while (!is_word(signal_names[number], text + prefix, length - prefix))
            if (++number == COUNT(signal_names))
                return false;
    }
    bool named = number < COUNT(signal_names) && signal_names[number];
    if (number && !named && number < (unsigned)SIGRTMIN)
        return false;
    *variable->value = number;
    return true;
}

/* The path is made absolute now, because the program may change directory. */
static bool parse_path(const struct variable *variable, const char *text, size_t length)
{
    char *path = absolute_path(text, length);
    if (!path || strlen(path) >= PATH_MAX) {
        free(path);
        return false;
    }
    *variable->path = path;
    return true;
}

/* If it starts with %q{VAR}, only the process that expands it knows whether it is relative. */
static bool parse_log_path(const struct variable *variable, const char *text, size_t length)
{
    if (strncmp(text, "%q{", 3) != 0)
        return parse_path(variable, text, length);
    return length < PATH_MAX && (*variable->path = strndup(text, length));
}

#define WORD(field, list) parse_word, .value = &options.field, .words = list
#define NUMBER(field, limit, by) parse_number, .value = &options.field, .most = limit, .scale = by

const struct variable variables[] = {
    {"CLAUTOFLUSH_MODE", "--mode", "fix, check, eager, serial or off", WORD(mode, modes)},
    {"CLAUTOFLUSH_DELAY_MS", "--delay-ms", "a whole number from 0 to 1000000",
     NUMBER(delay_ms, 1000000, 1)},
    {"CLAUTOFLUSH_FLUSH_EVERY", "--flush-every", "a whole number from 0 to 1000000",
     NUMBER(flush_every, 1000000, 1)},
    {"CLAUTOFLUSH_RULES", "--rules", "one of auto" RULE_SETS(RULES_IN_SENTENCE),
     WORD(rules, rule_names)},
    {"CLAUTOFLUSH_GRACE_MS", "--grace-ms", "a whole number from 0 to 1000000",
     NUMBER(grace_ms, 1000000, 1)},
    {"CLAUTOFLUSH_LOG", "--log", "quiet, warn, notice, info or trace", WORD(log, levels)},
    {"CLAUTOFLUSH_LOG_FILE", "--log-file", "a shorter path", parse_log_path,
     .path = &options.log_file},
    {"CLAUTOFLUSH_LOG_FORMAT", "--log-format", "text or json", WORD(log_format, formats)},
    {"CLAUTOFLUSH_ERROR_EXITCODE", "--error-exitcode", "a whole number from 0 to 255",
     NUMBER(error_exitcode, 255, 1)},
    {"CLAUTOFLUSH_SUPPRESS", "--suppress", "a shorter path", parse_path, .path = &options.suppress},
    {"CLAUTOFLUSH_HANG_AFTER", "--hang-after", "seconds from 0 to 1000000, with up to 3 decimals",
     NUMBER(hang_after_ms, 1000000, 1000)},
    {"CLAUTOFLUSH_ON_HANG", "--on-hang", "report or abort", WORD(on_hang, reactions)},
    {"CLAUTOFLUSH_DUMP_SIGNAL", "--dump-signal",
     "a signal that can be caught and reports no fault, such as USR1", parse_signal,
     .value = &options.dump_signal},
    {"CLAUTOFLUSH_KERNEL_DIR", "--kernel-dir", "a shorter path", parse_path,
     .path = &options.kernel_dir},
};

const char *options_mode_name(void)
{
    return modes[options.mode];
}
