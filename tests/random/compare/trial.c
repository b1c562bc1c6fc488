/* One run of a plan, in a new process. The two share a page of memory, which is the child's stdin.
 */
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "compare.h"
#include "random/jitter.h"

#define NAP_US 50

static struct shared {
    struct plan plan;
    struct setup setup;
    struct results results;
    struct order order;
    _Atomic set started, returned;
} * shared;

static struct shared *map_shared(int file)
{
    void *memory = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        fail("cannot share memory with a run");
    return memory;
}

static void follow_order(const struct steering *steering, int step)
{
    set started = steering->order.started[step], returned = steering->order.returned[step];
    for (unsigned waited = 0; waited < steering->delay_us; waited += NAP_US) {
        if (!(started & ~shared->started) && !(returned & ~shared->returned))
            break;
        usleep(NAP_US);
    }
    if (started & ~shared->returned) /* lets those steps get as far as they can */
        usleep(steering->delay_us / 4);
}

static void pace(int step, bool returned)
{
    const struct steering *steering = &shared->setup.steering;
    if (returned)
        shared->returned |= ONE(step);
    else
        follow_order(steering, step);
    if (steering->delayed & ONE(step))
        usleep(steering->delay_us);
    if (!returned) {
        shared->order.returned[step] = shared->returned;
        shared->order.started[step] = atomic_fetch_or(&shared->started, ONE(step));
    }
}

/* The driver looks for a deadlock only on a thread that waits in it, and there may be none. */
static void *ask_for_verdict(void *control)
{
    for (;; usleep(NAP_US * 20))
        for (int i = 0; i < SIM_POLLS / 4; i++)
            ((const struct sim_control *)control)->poll();
    return NULL;
}

int trial_main(void)
{
    shared = map_shared(STDIN_FILENO);
    const struct sim_control *control = sim_control(run_open());
    if (!control)
        fail("this is not the simulated driver");
    control->set_hook(jitter, NULL);

    /* To check mode, a thread that keeps waking could look like a program at work. */
    pthread_t thread;
    if (!shared->setup.grace_ms && pthread_create(&thread, NULL, ask_for_verdict, (void *)control))
        fail("cannot start a thread");
    shared->results = *run_plan(
        &shared->plan,
        (struct run_options){.pace = pace, .spinning = control->poll, .failures_settle = true});
    return 0;
}

static void set_variables(const struct setup *setup)
{
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s", setup->eager ? "eager," : "",
             options.grace_ms ? "waits_always_flush," : "", options.faults);
    setenv("SIM_FAULTS", text, true);
    setenv("SIM_NAME", "Never heard of", false);
    setenv("OCL_ICD_VENDORS", options.driver, true);
    unsetenv("OCL_ICD_FILENAMES");
    if (setup->with_library) {
        setenv("LD_PRELOAD", options.library, true);
    } else {
        unsetenv("LD_PRELOAD");
        setenv("SIM_POLL_MS", "0", true); /* no plan gives up polling */
    }
    if (setup->grace_ms) {
        snprintf(text, sizeof text, "%u", setup->grace_ms);
        setenv("CLAUTOFLUSH_GRACE_MS", text, true);
        setenv("CLAUTOFLUSH_MODE", "check", true);
        setenv("CLAUTOFLUSH_LOG_FORMAT", "json", true);
    }
    /* A callback then comes after the call that set it, and while the program does other things. */
    if (setup->grace_ms && shared->plan.features & SLOW_KERNELS && shared->plan.seed % 3)
        setenv("SIM_LAG_MS", shared->plan.seed % 3 == 1 ? "1" : "8", true);
}

static int run_child(int memory, int messages)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        dup2(memory, STDIN_FILENO);
        dup2(messages, STDERR_FILENO);
        set_variables(&shared->setup);
        alarm(options.timeout_s);
        execl("/proc/self/exe", "compare", TRIAL_ARGUMENT, NULL);
        fail("cannot start a run");
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail("cannot fork");
    return status;
}

struct trial trial_run(const struct plan *plan, const struct setup *setup)
{
    int memory = memfd_create("plan", MFD_CLOEXEC), messages = memfd_create("said", MFD_CLOEXEC);
    if (messages < 0 || ftruncate(memory, sizeof *shared) != 0)
        fail("cannot share memory with a run");
    shared = map_shared(memory);
    shared->plan = *plan;
    shared->setup = *setup;
    int status = run_child(memory, messages);

    bool hung =
        WIFSIGNALED(status) ? WTERMSIG(status) == SIGALRM : WEXITSTATUS(status) == SIM_DEADLOCK;
    struct trial trial = {.ending = !status ? ENDED
                                    : hung  ? HUNG
                                            : FAILED,
                          .results = shared->results,
                          .order = shared->order};
    FOR_EACH (step, ~shared->started) {
        trial.order.started[step] = shared->started;
        trial.order.returned[step] = shared->returned;
    }

    static char said[1 << 16];
    ssize_t length = pread(messages, said, sizeof said - 1, 0);
    said[length > 0 ? length : 0] = '\0';
    trial.has_finding = strstr(said, "{\"type\":\"finding\"");
    snprintf(trial.said, sizeof trial.said, "%.2000s%s", said,
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");

    munmap(shared, sizeof *shared);
    close(memory);
    close(messages);
    return trial;
}
