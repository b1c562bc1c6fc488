/* Verdicts on a plan.
 *
 * With threads or callbacks, one bare run does not show all that the program can do. So before the
 * library is blamed for a hang, a finding or a result, further bare runs look for the same: first
 * in the order of the library's run, then with each step delayed in turn, then with random delays.
 * If one succeeds, the plan is counted apart, as depending on timing. */
#include <stdlib.h>

#include "compare.h"

#define GUIDED_TRIES 8
#define RANDOM_TRIES 100
#define HANG_ROUNDS 6 /* steering cannot force a race inside two calls, which may decide a hang */
#define SAMPLES 3     /* further bare runs that every plan with threads gets in check mode */
#define DELAY_US 2000
#define LONGER_GRACE 10

#define STRICT false
#define EAGER true

struct hearing {
    const struct plan *plan;
    bool hasty;
    struct trial library;
};

static struct judgement conclude(enum verdict verdict, const char *detail)
{
    struct judgement judgement = {.verdict = verdict};
    snprintf(judgement.detail, sizeof judgement.detail, "%s", detail);
    return judgement;
}

static bool has_threads(const struct plan *plan)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->op != NOTHING && step->thread != 0)
            return true;
    return false;
}

static bool is_sequential(const struct plan *plan)
{
    return !has_threads(plan) && !plan_steps(plan, CALLBACK);
}

static int tries(const struct hearing *hearing)
{
    return is_sequential(hearing->plan) ? 1
           : hearing->hasty             ? GUIDED_TRIES
                                        : GUIDED_TRIES + hearing->plan->count + RANDOM_TRIES;
}

static struct steering at_random(void)
{
    struct steering steering = {.delay_us = DELAY_US};
    for (int i = 0; i < MAX_STEPS / 8; i++)
        steering.delayed |= ONE(random() % MAX_STEPS);
    return steering;
}

static struct steering steering_for(const struct hearing *hearing, int attempt)
{
    if (attempt < GUIDED_TRIES)
        return (struct steering){DELAY_US * (attempt + 1) / 2, .order = hearing->library.order};
    if (attempt < GUIDED_TRIES + hearing->plan->count)
        return (struct steering){4 * DELAY_US, .delayed = ONE(attempt - GUIDED_TRIES)};
    return at_random();
}

static struct trial run_bare(const struct plan *plan, bool eager, struct steering steering)
{
    return trial_run(plan, &(struct setup){.eager = eager, .steering = steering});
}

static bool can_end_so(const struct hearing *hearing, bool eager, enum ending ending)
{
    for (int attempt = 0; attempt < tries(hearing); attempt++)
        if (run_bare(hearing->plan, eager, steering_for(hearing, attempt)).ending == ending)
            return true;
    return false;
}

static bool can_hang(const struct hearing *hearing, bool eager)
{
    for (int round = hearing->hasty ? 1 : HANG_ROUNDS; round > 0; round--)
        if (can_end_so(hearing, eager, HUNG))
            return true;
    return false;
}

/* Takes from each set the steps for which the bare run has the library's result. */
static bool explain(set unexplained[RESULTS], const struct trial *library, const struct trial *bare)
{
    set left = 0;
    for (enum result kind = 0; kind < RESULTS; kind++) {
        FOR_EACH (i, bare->ending == ENDED ? unexplained[kind] : 0)
            if (library->results.of[kind][i] == bare->results.of[kind][i])
                unexplained[kind] &= ~ONE(i);
        left |= unexplained[kind];
    }
    return !left;
}

/* What clFinish returns can depend on how late its queue was flushed, and for a cured plan no bare
 * run shows the late case. */
static void excuse_late_finishes(set unexplained[RESULTS], const struct plan *plan)
{
    unexplained[RETURN_CODE] &= ~plan_steps(plan, FINISH);
    unexplained[LAST_WAIT_CODE] &= ~plan->queues;
}

/* Some drivers' clFinish returns the last command's error for as long as its event lives. After the
 * cautious rules' marker it can do so only once, which docs/drivers.md lists as a limit. */
static void excuse_unrepeated_errors(set unexplained[RESULTS], const struct hearing *hearing)
{
    const struct plan *plan = hearing->plan;
    const struct results *results = &hearing->library.results;
    set finishes = plan_steps(plan, FINISH), told = 0;
    FOR_EACH (i, finishes)
        if (results->of[RETURN_CODE][i] != CL_SUCCESS)
            told |= ONE(plan->steps[i].queue);
    FOR_EACH (i, finishes)
        if (told & ONE(plan->steps[i].queue) && results->of[RETURN_CODE][i] == CL_SUCCESS)
            unexplained[RETURN_CODE] &= ~ONE(i);
    FOR_EACH (i, told & plan->queues)
        if (results->of[LAST_WAIT_CODE][i] == CL_SUCCESS)
            unexplained[LAST_WAIT_CODE] &= ~ONE(i);
}

/* Both runs ended. A result that the driver gives when it submits at once is right too, since any
 * flush at all may bring it about. */
static struct judgement compare_results(const struct hearing *hearing, const struct trial *bare,
                                        enum verdict if_same)
{
    static const char *const names[RESULTS] = {"return code", "callback's status",
                                               "last wait's return code", "data"};
    const struct trial *library = &hearing->library;
    set unexplained[RESULTS];
    for (enum result kind = 0; kind < RESULTS; kind++)
        unexplained[kind] = ~(set)0;

    if (if_same == CURED)
        excuse_late_finishes(unexplained, hearing->plan);
    excuse_unrepeated_errors(unexplained, hearing);
    if (explain(unexplained, library, bare))
        return conclude(if_same, "");
    for (int attempt = 0; attempt < 2 * tries(hearing); attempt++) {
        struct trial other =
            run_bare(hearing->plan, attempt % 2, steering_for(hearing, attempt / 2));
        if (other.ending == HUNG && attempt / 2 < GUIDED_TRIES) /* in that order, it was a cure */
            excuse_late_finishes(unexplained, hearing->plan);
        if (explain(unexplained, library, &other))
            return conclude(TIMING, "");
    }

    struct judgement judgement = {.verdict = DIFFERENT};
    for (enum result kind = 0; kind < RESULTS; kind++)
        FOR_EACH (i, unexplained[kind] & -unexplained[kind])
            snprintf(judgement.detail, sizeof judgement.detail,
                     "at step %d, the %s is %d, and %d bare", (int)i, names[kind],
                     (int)library->results.of[kind][i], (int)bare->results.of[kind][i]);
    return judgement;
}

/* A plan that hangs even where the driver submits at once is stopped by a call of its own that the
 * driver's faults block, such as a flush behind a gate. Every other plan should end. */
struct judgement judge_harm(const struct plan *plan, bool hasty)
{
    struct trial bare = run_bare(plan, STRICT, (struct steering){0});
    bool hangs_bare = bare.ending == HUNG;
    if (hangs_bare)
        bare = run_bare(plan, EAGER, (struct steering){0});
    if (bare.ending != ENDED)
        return conclude(bare.ending == HUNG ? HANGS_ANYWAY : BROKEN_BARE, bare.said);

    struct hearing hearing = {plan, hasty, trial_run(plan, &(struct setup){.with_library = true})};
    const char *said = hearing.library.said;
    if (hearing.library.ending == ENDED)
        return compare_results(&hearing, &bare, hangs_bare ? CURED : ALIKE);
    if (hearing.library.ending == FAILED)
        return conclude(BROKEN, said);
    if (!hangs_bare && !can_hang(&hearing, STRICT))
        return conclude(HARMED, said);
    return conclude(can_hang(&hearing, EAGER) ? TIMING : UNCURED, said);
}

static struct trial run_checked(const struct plan *plan, unsigned grace_ms)
{
    return trial_run(plan,
                     &(struct setup){.with_library = true, .eager = true, .grace_ms = grace_ms});
}

/* Profiling times are never withheld, so on a quick driver a loop that polls them and then waits
 * or flushes makes the very calls of a valid program that looks once. The last wait follows every
 * plan. */
static bool polls_times_before_wait(const struct plan *plan)
{
    FOR_EACH (i, plan_steps(plan, POLL_TIMES)) {
        const struct step *next = &plan->steps[i], *end = plan->steps + plan->count;
        while (next < end && (next->thread != plan->steps[i].thread || next->in_callback ||
                              next->op == NOTHING || next->op == POLL || next->op == POLL_TIMES ||
                              next->op == QUERY || next->op == SPIN || next->op == JOIN))
            next++;
        if (next == end || next->op == WAIT || next->op == FINISH || next->op == FLUSH)
            return true;
    }
    return false;
}

struct judgement judge_findings(const struct plan *plan, bool hasty)
{
    struct trial eager = run_bare(plan, EAGER, (struct steering){0});
    struct trial strict = run_bare(plan, STRICT, (struct steering){0});
    if (eager.ending != ENDED || strict.ending == FAILED)
        return conclude(BROKEN_BARE, eager.ending != ENDED ? eager.said : strict.said);

    struct hearing hearing = {plan, hasty, run_checked(plan, options.grace_ms)};
    const char *said = hearing.library.said;
    if (hearing.library.ending != ENDED)
        return conclude(hearing.library.ending == HUNG ? HARMED : BROKEN, said);
    bool deadlocks = strict.ending == HUNG;
    struct judgement right = compare_results(&hearing, &eager, deadlocks ? FOUND : CLEAN);
    if (right.verdict == DIFFERENT)
        return right;

    /* These runs are made whatever the library said, so that luck does not count as being right. */
    for (int i = 0; i < SAMPLES && !hasty && !is_sequential(plan); i++)
        if (run_bare(plan, STRICT, at_random()).ending != strict.ending)
            return conclude(TIMING, "");
    if (hearing.library.has_finding == deadlocks)
        return right;
    if (can_end_so(&hearing, STRICT, deadlocks ? ENDED : HUNG))
        return conclude(TIMING, "");

    /* On a busy machine, the thread that would have flushed may be kept waiting past the grace. */
    if (!deadlocks && !hasty && !is_sequential(plan)) {
        struct trial patient = run_checked(plan, LONGER_GRACE * options.grace_ms);
        if (patient.ending == ENDED && !patient.has_finding)
            return conclude(NEEDS_GRACE, said);
    }
    if (deadlocks && polls_times_before_wait(plan))
        return conclude(LIKE_A_GLANCE, strict.said);
    /* The threads may have met in an order that ends, and that no bare run happened to try. */
    if (deadlocks && has_threads(plan))
        return conclude(MISSED_WITH_THREADS, strict.said);
    return deadlocks ? conclude(MISSED, strict.said) : conclude(FALSE_FINDING, said);
}
