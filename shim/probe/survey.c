/* Which scenarios the probe runs, for how long, and what their outcomes mean. */
#include "survey.h"

#include "child.h"
#include "log/options.h"
#include "report.h"
#include "scenarios/stage.h"

/* No scenario has more than a tenth of a second's work. To call the library's run a hang is the
 * graver claim, so that run has longer, as long as the other rows still fit the device's time. */
#define SHORT_LIMIT_MS 1000
#define LONG_LIMIT_MS 4000
#define DEVICE_LIMIT_MS 55000
#define HURRIED_ROW_MS 3000 /* two short limits and the default grace */

static const struct {
    const char *topic, *scenario;
    bool owes_flush;
} plan[SURVEY_ROWS] = {
    {"waits across queues", "finish_consumer", true},
    {"waits across queues", "blocking_read", true},
    {"waits across queues", "wait_for_consumer", true},
    {"polling", "poll_read_after_flush", true},
    {"polling", "poll_consumer", true},
    {"callbacks", "callback", true},
    {"callbacks", "callback_enqueues", true},
    {"waiting on memory", "spin_on_memory", true},
    {"user events", "poll_before_gate", true},
    {"user events", "callback_behind_gate", true},
    {"1.1 markers", "marker_of_1_1", true},
    {"correct programs", "correct_pipeline", false},
    {"correct programs", "sleep_then_finish", false},
    {"correct programs", "two_callbacks", false},
    {"correct programs", "query_behind_gate", false},
    {"correct programs", "callback_before_opening_gate", false},
    {"correct programs", "sleep_behind_gate", false},
    {"correct programs", "event_outlives_queue", false},
};

static struct job scenario_job(const struct survey *survey, const char *scenario,
                               const char *library, unsigned limit_ms)
{
    return (struct job){.arguments = {"clautoflush-probe", CHILD_RUN, survey->device->file,
                                      survey->device->id, survey->work, scenario,
                                      library ? library : ""},
                        .library = library,
                        .limit_ms = limit_ms};
}

/* By trying, since a device may claim a compiler or accept a buffer and still not deliver. */
static bool choose_work(struct survey *survey)
{
    for (enum work kind = KERNELS; kind < WORK_KINDS; kind++) {
        survey->work = work_names[kind];
        struct job job = scenario_job(survey, "", NULL, SHORT_LIMIT_MS);
        survey->set_up = process_run(&job);
        if (survey->set_up.outcome == ENDS_RIGHT)
            return true;
    }
    survey->work = NULL;
    return false;
}

/* The library writes this field itself, from names that need no escaping. */
static void note_rules(char *line, void *listening)
{
    struct survey *survey = listening;
    const char *field = strstr(line, "\"rules\":");
    if (field && strstr(line, "{\"type\":\"active\""))
        sscanf(field, "\"rules\":\"%127[^\"]", survey->rules);
}

/* In a run of its own, because looking for findings changes the library's timing. */
static void ask_for_rules(struct survey *survey, const char *library)
{
    struct job job = scenario_job(survey, "", library, SHORT_LIMIT_MS);
    job.logs = true;
    job.listener = note_rules;
    job.data = survey;
    process_run(&job);
}

static enum verdict judge(enum outcome bare, enum outcome with_library)
{
    if (bare == NOT_RUN)
        return UNTRIED;
    if (with_library == ENDS_RIGHT)
        return bare == ENDS_RIGHT ? FINE : CURED;

    /* A wrong result is worse than a hang, which at least is noticed. */
    return bare == ENDS_RIGHT || (bare == HANGS && with_library == GOES_WRONG) ? HARMED : UNCURED;
}

static void try_row(struct survey *survey, struct row *row, const char *library, bool hurry)
{
    struct job bare = scenario_job(survey, row->scenario, NULL, SHORT_LIMIT_MS);
    row->bare = process_run(&bare);

    /* A cure may come only after the timer's delay, or the grace that the library gives a program
     * to go on by itself. */
    unsigned limit_ms = hurry ? SHORT_LIMIT_MS : LONG_LIMIT_MS;
    struct job preloaded = scenario_job(survey, row->scenario, library,
                                        limit_ms + options.delay_ms + options.grace_ms);
    row->with_library = row->bare.outcome == NOT_RUN ? row->bare : process_run(&preloaded);
    row->verdict = judge(row->bare.outcome, row->with_library.outcome);
}

void survey_device(struct survey *survey, const struct device *tried, const char *library)
{
    uint64_t started = now_ms();
    *survey = (struct survey){.device = tried};
    if (!choose_work(survey))
        return;
    ask_for_rules(survey, library);
    for (size_t i = 0; i < COUNT(plan); i++) {
        struct row *row = &survey->rows[survey->row_count++];
        *row = (struct row){
            .topic = plan[i].topic, .scenario = plan[i].scenario, .owes_flush = plan[i].owes_flush};
        uint64_t reserved_ms = (COUNT(plan) - i) * HURRIED_ROW_MS;
        try_row(survey, row, library, now_ms() - started + reserved_ms > DEVICE_LIMIT_MS);
        survey->counts[row->verdict]++;
        report_step();
    }
}
