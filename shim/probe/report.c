/* Words a survey, with the library's own message builder. */
#include "report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "log/log.h"
#include "scenarios/stage.h"

#define COLUMNS "  %-20s %-31s %-8s"
#define NOT_SAFE "The library is not safe here: it harms %u of the scenarios."

static const char *const outcome_names[OUTCOMES] = {
    [ENDS_RIGHT] = "right", [HANGS] = "hangs",     [GOES_WRONG] = "wrong",
    [CRASHES] = "crashes",  [NOT_RUN] = "skipped",
};
static const char *const verdict_names[VERDICTS] = {
    [FINE] = "fine",     [CURED] = "cured",     [UNCURED] = "uncured",
    [HARMED] = "harmed", [UNTRIED] = "skipped",
};

static bool in_progress_line;

void report_start(const struct device *tried, unsigned number, unsigned count)
{
    in_progress_line = options.log != LOG_QUIET;
    if (in_progress_line)
        fprintf(stderr, "Probing device %u of %u, on %s ", number, count, tried->driver);
}

void report_other_rules(void)
{
    if (in_progress_line)
        fputs("\nThe library did harm. Trying its other rules ", stderr);
}

void report_step(void)
{
    if (in_progress_line)
        fputc('.', stderr);
}

static void end_progress(void)
{
    if (in_progress_line)
        fputc('\n', stderr);
    in_progress_line = false;
}

void report_trouble(const char *format, ...)
{
    end_progress();
    va_list args;
    va_start(args, format);
    fputs("clautoflush: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(PROBE_TROUBLE);
}

/* These two stand in for the library's log, so that messages go to stdout. */
void log_start(void)
{
}

void log_write(const char *text, size_t size)
{
    if (fwrite(text, 1, size, stdout) != size || fflush(stdout) != 0)
        report_trouble("cannot write the results: %s", strerror(errno));
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static void add_heading(struct message *message, const struct survey *survey)
{
    const struct device *tried = survey->trial.device;
    message_text(message, "%s, version %s", tried->driver, tried->version);
    if (*tried->name)
        message_line(message, "  Device: %s", tried->name);
    if (survey->trial.work && work_named(survey->trial.work) != KERNELS)
        message_line(message, "  The device ran no kernel, so the scenarios use only %s.",
                     survey->trial.work);
    if (*survey->rules)
        message_line(message, "  The library's rules for it: %s", survey->rules);
    message_string(message, "driver", tried->driver);
    message_string(message, "version", tried->version);
    message_string(message, "device", tried->name);
    message_string(message, "work", survey->trial.work);
    message_string(message, "rules", unless_empty(survey->rules));
}

static void add_row(struct message *message, const struct row *row, bool first_of_topic)
{
    const char *bare = outcome_names[row->bare.outcome];
    const char *with_library = outcome_names[row->with_library.outcome];
    message_line(message, COLUMNS, first_of_topic ? row->topic : "", row->scenario, bare);
    if (row->verdict == FINE || row->verdict == UNTRIED)
        message_text(message, " %s", with_library);
    else
        message_text(message, " %-8s %s", with_library, verdict_names[row->verdict]);

    message_open(message, NULL, '{');
    message_string(message, "topic", row->topic);
    message_string(message, "scenario", row->scenario);
    message_string(message, "bare", bare);
    message_string(message, "bare_detail", unless_empty(row->bare.detail));
    message_string(message, "with_library", with_library);
    message_string(message, "with_library_detail", unless_empty(row->with_library.detail));
    message_string(message, "verdict", verdict_names[row->verdict]);
    message_close(message, '}');
}

static void add_table(struct message *message, const struct survey *survey)
{
    const struct row *rows = survey->rows, *end = rows + survey->row_count;
    if (rows < end)
        message_line(message, COLUMNS " %s", "TOPIC", "SCENARIO", "BARE", "WITH THE LIBRARY");
    message_open(message, "rows", '[');
    for (const struct row *row = rows; row < end; row++)
        add_row(message, row, row == rows || strcmp(row->topic, row[-1].topic) != 0);
    message_close(message, ']');

    for (const struct row *row = rows; row < end; row++)
        if (*row->with_library.detail)
            message_line(message, "  %s with the library: %s (%s)", row->scenario,
                         outcome_names[row->with_library.outcome], row->with_library.detail);
}

static void add_hanging_topics(struct message *message, const struct survey *survey)
{
    const char *last = NULL;
    if (survey->trial.work)
        message_line(message, "  Hangs without a flush on: ");
    message_open(message, "hangs_on", '[');
    for (const struct row *row = survey->rows; row < survey->rows + survey->row_count; row++) {
        if (!row->owes_flush || row->bare.outcome != HANGS || (last && !strcmp(last, row->topic)))
            continue;
        message_text(message, "%s%s", last ? ", " : "", row->topic);
        message_string(message, NULL, row->topic);
        last = row->topic;
    }
    message_close(message, ']');
    if (survey->trial.work && !last)
        message_text(message, "nothing");
}

static void conclude(char *text, size_t size, const struct survey *survey)
{
    unsigned cured = survey->counts[CURED], failing = survey_failures(survey);
    unsigned harmed = survey->counts[HARMED];
    if (!survey->trial.work)
        snprintf(text, size, "This device cannot be used, even without the library (%s).",
                 survey->set_up.detail);
    else if (survey->safe_rules)
        snprintf(text, size,
                 NOT_SAFE " With --rules=%s it cures %u of %u failures, and harms nothing.", harmed,
                 survey->safe_rules, survey->safe_rules_cured, failing);
    else if (harmed)
        snprintf(text, size, NOT_SAFE " No other set of rules is safe either.", harmed);
    else if (failing)
        snprintf(text, size, "The library %s here: it cures %u of %u failures, and harms nothing.",
                 cured ? "helps" : "does not help", cured, failing);
    else
        snprintf(text, size, "The library is not needed here, and harms nothing.");
}

void report_survey(const struct survey *survey)
{
    end_progress();
    struct message message;
    if (!message_begin(&message, "probe"))
        report_trouble("out of memory");
    add_heading(&message, survey);
    for (enum verdict verdict = CURED; verdict <= HARMED; verdict++)
        message_number(&message, verdict_names[verdict], survey->counts[verdict]);
    add_table(&message, survey);
    add_hanging_topics(&message, survey);
    message_string(&message, "safe_rules", survey->safe_rules);

    char conclusion[sizeof survey->set_up.detail + 128];
    conclude(conclusion, sizeof conclusion, survey);
    message_line(&message, "  %s", conclusion);
    message_string(&message, "conclusion", conclusion);
    message_send(&message);
}
