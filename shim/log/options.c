/* Reads the variables into `options`. */
#include "log/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "log/log.h"
#include "log/variables.h"

struct options options = {
    .log = LOG_WARN, .delay_ms = DELAY_LEARNT, .hang_after_ms = 30000, .grace_ms = 1000};

/* The start of each bad value, copied because the environment may change before the complaint. */
static char rejected[VARIABLE_COUNT][64];

static void load(void)
{
    KEEP_ERRNO;
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const char *text = secure_getenv(variables[i].name);
        size_t length = 0;
        if (text)
            text = trim(text, &length);
        if (length && !variables[i].parse(&variables[i], text, length))
            snprintf(rejected[i], sizeof rejected[i], "%.*s", (int)length, text);
    }
    const char *tally = secure_getenv(TALLY_VARIABLE);
    options.tally = tally && *tally ? strdup(tally) : NULL;
    const char *launched = secure_getenv(LAUNCHED_VARIABLE);
    options.launched = launched ? strtol(launched, NULL, 10) : 0;

    options.inserts = options.mode != MODE_CHECK && options.mode != MODE_OFF;
    if (!options.inserts)
        options.delay_ms = options.flush_every = 0;
    if (options.mode == MODE_OFF) {
        options.hang_after_ms = options.dump_signal = 0;
        options.kernel_dir = NULL;
    }
    log_start();
}

void options_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

static bool sets(const char *setting, const char *name)
{
    return !strncmp(setting, name, strlen(name)) && setting[strlen(name)] == '=';
}

static bool is_misspelt(const char *setting)
{
    bool known = sets(setting, TALLY_VARIABLE) || sets(setting, LAUNCHED_VARIABLE);
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        known |= sets(setting, variables[i].name);
    return !known && !strncasecmp(setting, "CLAUTOFLUSH_", strlen("CLAUTOFLUSH_"));
}

void options_complain(void)
{
    for (char **setting = environ; setting && *setting; setting++)
        if (is_misspelt(*setting))
            log_warn("ignoring %.*s: there is no such variable; clautoflush --help lists them",
                     (int)strcspn(*setting, "="), *setting);
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        if (*rejected[i])
            log_warn("ignoring %s=\"%s\": expected %s", variables[i].name, rejected[i],
                     variables[i].valid);
}
