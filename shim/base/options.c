/* One table of variables, and one parser. */
#include "base/options.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/log.h"

#define SPACES " \t\r\n"
#define BOM "\xef\xbb\xbf"

struct options options = {
    .log = LOG_WARN, .delay_ms = 10, .hang_after_ms = 30000, .grace_ms = 1000};

static const char *const modes[] = {"fix", "check", "eager", "off", NULL};
static const char *const levels[] = {"quiet", "warn", "info", "trace", NULL};
static const char *const formats[] = {"text", "json", NULL};
static const char *const reactions[] = {"report", "abort", NULL};

static const struct variable {
    const char *name, *valid;
    unsigned *value;
    const char *const *words; /* a choice; or */
    unsigned most, scale;     /* a number, stored times scale, which allows for decimals; or */
    const char **path;
} variables[] = {
    {"CLAUTOFLUSH_MODE", "fix, check, eager or off", &options.mode, .words = modes},
    {"CLAUTOFLUSH_DELAY_MS", "a whole number from 0 to 1000000", &options.delay_ms, .most = 1000000,
     .scale = 1},
    {"CLAUTOFLUSH_LOG", "quiet, warn, info or trace", &options.log, .words = levels},
    {"CLAUTOFLUSH_LOG_FILE", "a shorter path", .path = &options.log_file},
    {"CLAUTOFLUSH_LOG_FORMAT", "text or json", &options.log_format, .words = formats},
    {"CLAUTOFLUSH_ERROR_EXITCODE", "a whole number from 0 to 255", &options.error_exitcode,
     .most = 255, .scale = 1},
    {"CLAUTOFLUSH_HANG_AFTER", "seconds from 0 to 1000000, with up to 3 decimals",
     &options.hang_after_ms, .most = 1000000, .scale = 1000},
    {"CLAUTOFLUSH_GRACE_MS", "a whole number from 0 to 1000000", &options.grace_ms, .most = 1000000,
     .scale = 1},
    {"CLAUTOFLUSH_ON_HANG", "report or abort", &options.on_hang, .words = reactions},
    {"CLAUTOFLUSH_KERNEL_DIR", "a shorter path", .path = &options.kernel_dir},
};

/* The start of each bad value, copied because the environment may change before the complaint. */
static char rejected[COUNT(variables)][64];

static bool parse_word(const struct variable *variable, const char *text, size_t length)
{
    for (unsigned i = 0; variable->words[i]; i++) {
        if (strlen(variable->words[i]) == length &&
            !strncasecmp(variable->words[i], text, length)) {
            *variable->value = i;
            return true;
        }
    }
    return false;
}

/* Not strtod, which follows the program's locale. */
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

/* Made absolute now, because the program may change directory. */
static bool parse_path(const struct variable *variable, const char *text, size_t length)
{
    char *cwd = *text == '/' ? NULL : getcwd(NULL, 0), *path;
    bool parsed = length < PATH_MAX && asprintf(&path, "%s%s%.*s", cwd ? cwd : "", cwd ? "/" : "",
                                                (int)length, text) > 0;
    if (parsed)
        *variable->path = path;
    free(cwd);
    return parsed;
}

static void load(void)
{
    KEEP_ERRNO;
    for (size_t i = 0; i < COUNT(variables); i++) {
        const struct variable *variable = &variables[i];
        const char *text = secure_getenv(variable->name);
        if (!text)
            continue;
        if (!strncmp(text, BOM, strlen(BOM)))
            text += strlen(BOM);
        text += strspn(text, SPACES);
        size_t length = strlen(text);
        while (length && strchr(SPACES, text[length - 1]))
            length--;
        if (!length)
            continue;
        bool parsed = variable->words  ? parse_word(variable, text, length)
                      : variable->path ? parse_path(variable, text, length)
                                       : parse_number(variable, text, length);
        if (!parsed)
            snprintf(rejected[i], sizeof rejected[i], "%.*s", (int)length, text);
    }

    options.inserts = options.mode == MODE_FIX || options.mode == MODE_EAGER;
    options.audits =
        options.mode == MODE_CHECK || options.log >= LOG_INFO || options.error_exitcode;
    if (!options.inserts)
        options.delay_ms = 0;
    if (options.mode == MODE_OFF) {
        options.audits = false;
        options.hang_after_ms = 0;
        options.kernel_dir = NULL;
    }
    log_start();
}

void options_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

void options_complain(void)
{
    for (size_t i = 0; i < COUNT(variables); i++)
        if (*rejected[i])
            log_warn("ignoring %s=\"%s\": expected %s", variables[i].name, rejected[i],
                     variables[i].valid);
}

const char *options_mode_name(void)
{
    return modes[options.mode];
}
