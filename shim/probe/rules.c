/* Tries the other sets of rules against a survey's bare runs. */
#include "rules.h"

#include <string.h>

#include "log/variables.h"
#include "report.h"

/* The harm may be a race, which a set of rules could escape once by luck. */
#define TRIES_WHERE_HARMED 3

static enum verdict verdict_under(const struct trial *trial, struct row row)
{
    trial_judge(trial, &row);
    return row.verdict;
}

static bool avoids_the_harm(const struct survey *survey, const struct trial *trial)
{
    for (const struct row *row = survey->rows; row < survey->rows + survey->row_count; row++)
        for (int i = 0; row->verdict == HARMED && i < TRIES_WHERE_HARMED; i++)
            if (verdict_under(trial, *row) == HARMED)
                return false;
    return true;
}

/* Each hang costs seconds, so a set is given up once it cannot beat the best so far. */
static void try_rules(struct survey *survey, const char *rules)
{
    struct trial trial = survey->trial;
    trial.rules = rules;
    trial.hurried = true;
    if (!avoids_the_harm(survey, &trial))
        return;

    unsigned cured = survey_failures(survey);
    for (const struct row *row = survey->rows; row < survey->rows + survey->row_count; row++) {
        enum verdict verdict = verdict_under(&trial, *row);
        cured -= verdict == UNCURED;
        if (verdict == HARMED || (survey->safe_rules && cured <= survey->safe_rules_cured))
            return;
    }
    survey->safe_rules = rules;
    survey->safe_rules_cured = cured;
}

void rules_find_safe(struct survey *survey)
{
    /* The first name is "auto". */
    for (const char *const *name = rule_names + 1; *name; name++) {
        if (!strcmp(*name, survey->rules))
            continue;
        try_rules(survey, *name);
        report_step();
        if (survey->safe_rules && survey->safe_rules_cured >= survey->counts[CURED])
            return;
    }
}
