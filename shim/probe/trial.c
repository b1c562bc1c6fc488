/* How long a run may take, and what its outcome means. */
#include "trial.h"

#include "child.h"
#include "log/options.h"

/* No scenario has more than a few tenths of a second's work. To call the library's run a hang is
 * the graver claim, so that run has longer unless it is hurried. */
#define SHORT_LIMIT_MS 1000
#define LONG_LIMIT_MS 4000

/* The library waits up to this long before it first flushes for a callback or for idle work. */
#define FIRST_FLUSH_MS 1000

struct job trial_bare_job(const struct trial *trial, const char *scenario)
{
    return (struct job){.arguments = {"clautoflush-probe", CHILD_RUN, trial->device->file,
                                      trial->device->id, trial->work, scenario, ""},
                        .limit_ms = SHORT_LIMIT_MS};
}

struct job trial_library_job(const struct trial *trial, const char *scenario)
{
    /* A cure may come only after the timer's delay, or the grace that check mode gives. */
    unsigned wait_ms = options.delay_ms == DELAY_LEARNT ? FIRST_FLUSH_MS : options.delay_ms;
    if (options.mode == MODE_CHECK)
        wait_ms = options.grace_ms;
    return (struct job){.arguments = {"clautoflush-probe", CHILD_RUN, trial->device->file,
                                      trial->device->id, trial->work, scenario, trial->library},
                        .library = trial->library,
                        .rules = trial->rules,
                        .limit_ms = wait_ms + (trial->hurried ? SHORT_LIMIT_MS : LONG_LIMIT_MS)};
}

static enum verdict verdict_of(enum outcome bare, enum outcome with_library)
{
    if (bare == NOT_RUN)
        return UNTRIED;
    if (with_library == ENDS_RIGHT)
        return bare == ENDS_RIGHT ? FINE : CURED;

    /* A wrong result is worse than a hang, which at least is noticed. */
    return bare == ENDS_RIGHT || (bare == HANGS && with_library == GOES_WRONG) ? HARMED : UNCURED;
}

/* A correct scenario is there to find harm. It would end before the timer's first flush, but in a
 * longer program the timer may have learnt to be quick. */
static struct run run_row(struct job job, const struct row *row)
{
    job.quick_timer = job.overwrites_freed_memory = !row->owes_flush;
    return process_run(&job);
}

void trial_run_bare(const struct trial *trial, struct row *row)
{
    row->bare = run_row(trial_bare_job(trial, row->scenario), row);
}

void trial_judge(const struct trial *trial, struct row *row)
{
    bool skipped = row->bare.outcome == NOT_RUN;
    row->with_library = skipped ? row->bare : run_row(trial_library_job(trial, row->scenario), row);
    row->verdict = verdict_of(row->bare.outcome, row->with_library.outcome);
}
