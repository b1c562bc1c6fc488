/* Which scenarios the probe runs on a device. */
#include "survey.h"

#include "report.h"
#include "scenarios/stage.h"

/* Runs are hurried once the remaining rows might no longer fit the device's time. */
#define DEVICE_LIMIT_MS 55000
#define HURRIED_ROW_MS 2000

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
    {"correct programs", "release_then_wait", false},
    {"correct programs", "callback_enqueues_during_finish", false},
};

/* By trying, since a device may claim a compiler or accept a buffer and still not deliver. */
static bool choose_work(struct survey *survey)
{
    for (enum work kind = KERNELS; kind < WORK_KINDS; kind++) {
        survey->trial.work = work_names[kind];
        struct job job = trial_bare_job(&survey->trial, "");
        survey->set_up = process_run(&job);
        if (survey->set_up.outcome == ENDS_RIGHT)
            return true;
    }
    survey->trial.work = NULL;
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
static void ask_for_rules(struct survey *survey)
{
    struct job job = trial_library_job(&survey->trial, "");
    job.logs = true;
    job.listener = note_rules;
    job.data = survey;
    process_run(&job);
}

void survey_device(struct survey *survey, const struct device *tried, const char *library)
{
    uint64_t started = now_ms();
    *survey = (struct survey){.trial = {.device = tried, .library = library}};
    if (!choose_work(survey))
        return;
    ask_for_rules(survey);
    for (size_t i = 0; i < COUNT(plan); i++) {
        struct row *row = &survey->rows[survey->row_count++];
        *row = (struct row){
            .topic = plan[i].topic, .scenario = plan[i].scenario, .owes_flush = plan[i].owes_flush};
        uint64_t reserved_ms = (COUNT(plan) - i) * HURRIED_ROW_MS;
        survey->trial.hurried = now_ms() - started + reserved_ms > DEVICE_LIMIT_MS;
        trial_run_bare(&survey->trial, row);
        trial_judge(&survey->trial, row);
        survey->counts[row->verdict]++;
        report_step();
    }
}

unsigned survey_failures(const struct survey *survey)
{
    unsigned count = 0;
    for (const struct row *row = survey->rows; row < survey->rows + survey->row_count; row++)
        count += row->bare.outcome != ENDS_RIGHT && row->bare.outcome != NOT_RUN;
    return count;
}
