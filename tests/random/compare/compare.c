/* Judges many seeds, several at once, and counts the verdicts. For a seed on which the library is
 * wrong, it prints a reduced plan. This process and its workers never call OpenCL. */
#include <getopt.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "compare.h"

#define CONFIRMING_TRIES 10 /* the library may be wrong only now and then */

static const char usage[] =
    "usage: compare [OPTION...] FIRST_SEED COUNT\n"
    "  --faults A,B     the simulated driver's, as in SIM_FAULTS\n"
    "  --check MS       judge check mode's findings, with this grace, by the strict driver\n"
    "  --allow-uncured  count the hangs that are not cured, but do not fail on them\n"
    "  --library FILE   instead of the one that was built with this program\n"
    "  --threads N      the most that a plan has (4)\n"
    "  --without A,B    features to leave out\n"
    "  --jobs N         seeds at once (1)\n"
    "  --timeout S      for one run (30)\n"
    "  --stop N         stop after N failures (1); 0 goes on\n"
    "  --reduce S       time to spend on reducing each failure (60)\n"
    "  --print          print each plan, and run none\n"
    "Other SIM_ and CLAUTOFLUSH_ variables are passed on. To replay a seed, give it and 1.";

static const struct {
    const char *text;
    bool wrong;
} verdicts[VERDICTS] = {
    [ALIKE] = {"ends alike", false},
    [CURED] = {"cured", false},
    [HANGS_ANYWAY] = {"hangs in a call of its own", false},
    [UNCURED] = {"not cured", true},
    [CLEAN] = {"ends, and no finding", false},
    [FOUND] = {"deadlocks, and a finding", false},
    [FALSE_FINDING] = {"ends, but a finding", true},
    [MISSED] = {"deadlocks, but no finding", true},
    [NEEDS_GRACE] = {"ends, and no finding only with a longer grace", false},
    [LIKE_A_GLANCE] = {"deadlocks, but polls times just before a wait", false},
    [MISSED_WITH_THREADS] = {"has threads and deadlocks in each bare run, but no finding", false},
    [TIMING] = {"depends on timing", false},
    [HARMED] = {"hangs only with the library", true},
    [DIFFERENT] = {"another result with the library", true},
    [BROKEN] = {"fails with the library", true},
    [BROKEN_BARE] = {"fails bare", true},
};

struct options options = {.faults = "", .timeout_s = 30};
static unsigned features = ALL_FEATURES | SET_PROPERTY, threads = 4, jobs = 1, stop = 1,
                reduce_s = 60;
static int allow_uncured, print;
static judge *chosen_judge = judge_harm;

static struct tally {
    atomic_uint next_seed, failures, counts[VERDICTS];
} * tally; /* shared with the workers */

static unsigned number(const char *text)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end)
        fail("%s is not a number", text);
    return (unsigned)value;
}

static const char *beside_program(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL), *path;
    if (!program || asprintf(&path, "%s/%s", dirname(program), name) < 0)
        fail("cannot find %s", name);
    free(program);
    return path;
}

static void parse(int argc, char **argv)
{
    const struct option known[] = {
        {"faults", 1, NULL, 'f'},   {"check", 1, NULL, 'c'},
        {"library", 1, NULL, 'l'},  {"threads", 1, NULL, 'n'},
        {"without", 1, NULL, 'w'},  {"jobs", 1, NULL, 'j'},
        {"timeout", 1, NULL, 't'},  {"stop", 1, NULL, 's'},
        {"reduce", 1, NULL, 'r'},   {"allow-uncured", 0, &allow_uncured, true},
        {"print", 0, &print, true}, {NULL, 0, NULL, 0}};
    unsigned *const numbers[] = {
        ['c'] = &options.grace_ms, ['n'] = &threads,          ['j'] = &jobs, ['s'] = &stop,
        ['r'] = &reduce_s,         ['t'] = &options.timeout_s};
    unsigned unwanted = 0;
    options.library = beside_program("../../libclautoflush.so");
    options.driver = beside_program("../support/sim/libsim.so");
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'f')
            options.faults = optarg;
        else if (option == 'l')
            options.library = optarg;
        else if (option == 'w')
            unwanted |= features_named(optarg);
        else if (option == '?')
            fail("%s", usage);
        else if (option)
            *numbers[option] = number(optarg);
    }
    if (argc - optind != 2 || threads < 1 || threads > MAX_THREADS || jobs < 1)
        fail("%s", usage);
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt_long gave it a value */
    if (access(options.library, R_OK) != 0)
        fail("cannot read %s", options.library);

    features &= ~unwanted;
    if (strstr(options.faults, "null_marker"))
        features |= NULL_MARKERS;
    if (strstr(options.faults, "failure_sticks"))
        features |= SPREADING_FAILURES;
    if (options.grace_ms) {
        chosen_judge = judge_findings;
        features &= ~SPINS; /* no call shows a wait on memory */
        features |= (CALLBACK_CHAINS | SLOW_KERNELS) & ~unwanted;
    }
}

/* Some drivers block in these. */
static bool is_risky_flush(const struct plan *plan, int index)
{
    const struct step *step = &plan->steps[index];
    if (step->op != FLUSH && step->op != RETAIN_RELEASE)
        return false;
    FOR_EACH (i, plan_commands(plan, step->queue))
        if (plan->steps[i].gates)
            return true;
    return step->in_callback;
}

static struct step *last_chain(struct plan *plan)
{
    for (int i = plan->count; i-- > 0;)
        if (plan->steps[i].links)
            return &plan->steps[i];
    return NULL;
}

/* Left to chance, nearly every plan forgets several flushes. The seeds take turns at being that,
 * being correct, forgetting just one, and making no flush that could block. */
static struct plan plan_for(unsigned seed)
{
    enum { ANY, CORRECT, ONE_FORGOTTEN, NONE_RISKY, KINDS } kind = seed % KINDS;
    unsigned left_out = kind == CORRECT || kind == ONE_FORGOTTEN ? FORGOTTEN_FLUSHES : 0;
    struct plan plan = plan_generate(seed, features & ~left_out, (int)threads);
    set flushes = plan_steps(&plan, FLUSH);
    struct step *chain = last_chain(&plan);
    if (kind == ONE_FORGOTTEN && chain && seed / KINDS % 2) {
        chain->unflushed_from = 1 + (int)(seed / KINDS / 2) % chain->links;
    } else if (kind == ONE_FORGOTTEN && flushes) {
        for (unsigned skip = seed / KINDS % __builtin_popcountll(flushes); skip; skip--)
            flushes &= flushes - 1;
        plan = plan_without(&plan, __builtin_ctzll(flushes));
    }
    for (int i = 0; kind == NONE_RISKY && i < plan.chosen; i++)
        if (is_risky_flush(&plan, i))
            plan = plan_without(&plan, i);
    return plan;
}

static enum verdict first_verdict;
static time_t reduce_until;

static bool fails_alike(const struct plan *plan)
{
    return time(NULL) < reduce_until && chosen_judge(plan, true).verdict == first_verdict;
}

/* A hasty judge can reduce a plan to one that merely depends on timing, so the last word is a
 * careful one's. */
static void reduce(struct plan *plan, struct judgement *judgement)
{
    first_verdict = judgement->verdict;
    reduce_until = time(NULL) + reduce_s;
    struct plan reduced = plan_reduce(*plan, fails_alike);
    for (int i = 0; i < CONFIRMING_TRIES && time(NULL) < reduce_until + reduce_s; i++) {
        struct judgement again = chosen_judge(&reduced, false);
        if (again.verdict == first_verdict) {
            *plan = reduced;
            *judgement = again;
            return;
        }
    }
}

static void report(struct plan plan, struct judgement judgement)
{
    if (reduce_s)
        reduce(&plan, &judgement);
    printf("seed %u: %s\n", plan.seed, verdicts[judgement.verdict].text);
    if (reduce_s) {
        plan_print(&plan, stdout);
        for (char *line = strtok(judgement.detail, "\n"); line; line = strtok(NULL, "\n"))
            printf("  > %s\n", line);
    }
    fflush(stdout);
}

static void work(unsigned end)
{
    for (unsigned seed; (!stop || tally->failures < stop) && (seed = tally->next_seed++) < end;) {
        struct plan plan = plan_for(seed);
        struct judgement judgement = chosen_judge(&plan, false);
        tally->counts[judgement.verdict]++;
        if (!verdicts[judgement.verdict].wrong || (judgement.verdict == UNCURED && allow_uncured))
            continue;
        if (tally->failures++ < stop || !stop)
            report(plan, judgement);
    }
}

static void run_workers(unsigned end)
{
    for (unsigned i = 0; i < jobs; i++) {
        pid_t worker = fork();
        if (worker < 0)
            fail("cannot fork");
        if (worker == 0) {
            work(end);
            exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        tally->failures += status != 0;
}

static void print_counts(void)
{
    unsigned total = 0;
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
        total += tally->counts[verdict];
        if (verdict >= TIMING || (verdict >= CLEAN) == (chosen_judge == judge_findings))
            printf("%7u  %s\n", tally->counts[verdict], verdicts[verdict].text);
    }
    printf("%u seeds, %u failed\n", total, tally->failures);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], TRIAL_ARGUMENT) == 0)
        return trial_main();

    /* A report is one write, so that those of two workers do not mix. */
    static char buffer[1 << 14];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    parse(argc, argv);
    unsigned first = number(argv[optind]), end = first + number(argv[optind + 1]);
    if (print) {
        for (unsigned seed = first; seed < end; seed++) {
            struct plan plan = plan_for(seed);
            printf("seed %u\n", seed);
            plan_print(&plan, stdout);
        }
        return 0;
    }

    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tally == MAP_FAILED)
        fail("out of memory");
    tally->next_seed = first;
    run_workers(end);
    print_counts();
    return tally->failures != 0;
}
