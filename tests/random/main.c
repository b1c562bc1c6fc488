/* Runs many seeds in one child process. When the child dies or stalls, prints the seed and a
 * reduced plan, and goes on in a new child. This process itself never calls OpenCL. */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "jitter.h"
#include "run.h"

static const char usage[] =
    "usage: fuzz [OPTION...] FIRST_SEED COUNT\n"
    "  --threads N    the most that a plan has (4)\n"
    "  --without A,B  features to leave out\n"
    "  --model        compare the inserted flushes with the model's; needs the timer off\n"
    "  --timeout S    for one plan (30)\n"
    "  --stop N       stop after N failures (1)\n"
    "  --tries N      runs of each smaller plan, while reducing (20); 0 does not reduce\n"
    "  --print        print each plan, and run none\n";

#define REDUCE_S 120

static unsigned features = ALL_FEATURES, threads = 4, timeout = 30, stop = 1, tries = 20;
static bool model, print;

static struct progress {
    unsigned seed, steps;
} * progress; /* shared with the child */

static unsigned number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

static void parse(int argc, char **argv)
{
    static const struct option options[] = {{"threads", 1, NULL, 'j'}, {"without", 1, NULL, 'w'},
                                            {"model", 0, NULL, 'm'},   {"timeout", 1, NULL, 't'},
                                            {"stop", 1, NULL, 's'},    {"tries", 1, NULL, 'r'},
                                            {"print", 0, NULL, 'p'},   {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        unsigned *value = option == 'j'   ? &threads
                          : option == 't' ? &timeout
                          : option == 's' ? &stop
                          : option == 'r' ? &tries
                                          : NULL;
        if (value)
            *value = number(optarg);
        else if (option == 'w')
            features &= ~features_named(optarg);
        else if (option == '?')
            fail("%s", usage);
        model |= option == 'm';
        print |= option == 'p';
    }
    if (argc - optind != 2 || threads < 1 || threads > MAX_THREADS)
        fail("%s", usage);

    /* The model follows one thread, and a spin needs the timer. */
    if (model) {
        threads = 1;
        features &= ~(CALLBACK_ENQUEUES | CALLBACK_SETS | SPINS | OVERTAKING | FAILED_EVENTS);
    }
}

/* Returns true in the child, with OpenCL set up. In the parent, it waits for the child. */
static bool in_child(int *status)
{
    fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        fail("cannot fork");
    if (child) {
        waitpid(child, status, 0);
        return false;
    }
    cl_platform_id platform = run_open();
    if (model)
        model_open(platform);
    else if (sim_control(platform))
        sim_control(platform)->set_hook(jitter, NULL);
    return true;
}

static void run_in_time(const struct plan *plan)
{
    alarm(timeout);
    run_plan(plan, (struct run_options){.observe = model ? model_observe : NULL});
}

static int first_status;
static time_t reduce_until;

static bool fails_alike(const struct plan *plan)
{
    int status = 0;
    if (time(NULL) < reduce_until && in_child(&status)) {
        close(STDERR_FILENO);
        for (unsigned i = 0; i < tries; i++)
            run_in_time(plan);
        _exit(0);
    }
    return status == first_status;
}

static void report(unsigned seed, int status)
{
    if (WIFSIGNALED(status))
        printf("seed %u: %s\n", seed,
               WTERMSIG(status) == SIGALRM ? "hang" : strsignal(WTERMSIG(status)));
    else
        printf("seed %u: exit status %d\n", seed, WEXITSTATUS(status));
    if (!tries)
        return;

    struct plan plan = plan_generate(seed, features, (int)threads);
    first_status = status;
    reduce_until = time(NULL) + REDUCE_S;
    if (fails_alike(&plan))
        plan = plan_reduce(plan, fails_alike);
    else
        printf("  It does not fail by itself in %u tries.\n", tries);
    plan_print(&plan, stdout);
}

static void run_seeds(unsigned end)
{
    for (; progress->seed < end; progress->seed++) {
        struct plan plan = plan_generate(progress->seed, features, (int)threads);
        progress->steps += (unsigned)plan.count;
        if (print) {
            printf("seed %u\n", plan.seed);
            plan_print(&plan, stdout);
        } else {
            run_in_time(&plan);
        }
    }
}

int main(int argc, char **argv)
{
    parse(argc, argv);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned first = progress->seed = number(argv[optind]);
    unsigned end = first + number(argv[optind + 1]), failures = 0;
    if (print) {
        run_seeds(end);
        return 0;
    }

    while (progress->seed < end && failures < stop) {
        int status;
        if (in_child(&status)) {
            run_seeds(end);
            return 0;
        }
        failures += status != 0;
        if (status && progress->seed == end)
            printf("after the last seed: wait status %#x\n", status);
        else if (status)
            report(progress->seed++, status);
    }
    printf("%u seeds, %u steps, %u failed\n", progress->seed - first, progress->steps, failures);
    return failures != 0;
}
