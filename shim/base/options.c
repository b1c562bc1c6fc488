/* Reads the variables into `options`. */
#include "base/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/variables.h"

struct options options = {
    .log = LOG_WARN, .delay_ms = 10, .hang_after_ms = 30000, .grace_ms = 1000};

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

    options.inserts = options.mode == MODE_FIX || options.mode == MODE_EAGER;
    options.audits =
        options.mode == MODE_CHECK || options.log >= LOG_INFO || options.error_exitcode;
    if (!options.inserts)
        options.delay_ms = 0;
    if (options.mode == MODE_OFF) {
        options.audits = false;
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

void options_complain(void)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        if (*rejected[i])
            log_warn("ignoring %s=\"%s\": expected %s", variables[i].name, rejected[i],
                     variables[i].valid);
}
