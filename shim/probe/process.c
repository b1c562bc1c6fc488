/* Starts a child, follows its output, and says how it ended. */
#include "process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "report.h"
#include "scenarios/stage.h"

#define SET_UP_LIMIT_MS 20000
#define EXIT_LIMIT_MS 5000
#define TICK_MS 10
#define QUICK_DELAY_MS "10"

struct child {
    const struct job *job;
    pid_t pid;
    int output, status;
    enum { SETTING_UP, RUNNING, EXITING } phase;
    uint64_t started, deadline;
    char line[4096], last_line[512];
    size_t length;
};

static void prepend(const char *variable, const char *entry)
{
    const char *others = getenv(variable);
    char *list;
    if (asprintf(&list, "%s:%s", entry, others ? others : "") >= 0)
        setenv(variable, list, 1);
}

/* The user's mode and delays hold for the run under the library. What the library prints, saves
 * or exits with is no part of the question. */
static void set_environment(const struct job *job)
{
    static const char *const dropped[] = {"CLAUTOFLUSH_LOG_FILE", "CLAUTOFLUSH_ERROR_EXITCODE",
                                          "CLAUTOFLUSH_ON_HANG", "CLAUTOFLUSH_KERNEL_DIR"};
    for (size_t i = 0; i < COUNT(dropped); i++)
        unsetenv(dropped[i]);
    setenv("CLAUTOFLUSH_LOG", job->logs ? "info" : "quiet", 1);
    setenv("CLAUTOFLUSH_LOG_FORMAT", "json", 1);
    if (job->rules)
        setenv("CLAUTOFLUSH_RULES", job->rules, 1);
    const char *delay = getenv("CLAUTOFLUSH_DELAY_MS");
    if (job->quick_timer && !(delay && *delay))
        setenv("CLAUTOFLUSH_DELAY_MS", QUICK_DELAY_MS, 1);

    /* Unless freed memory is overwritten, clvk's use of a freed queue mostly goes unnoticed. */
    if (job->overwrites_freed_memory)
        prepend("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0");

    /* A bare run stays bare where the user's shell preloads the library already. */
    if (job->library)
        prepend("LD_PRELOAD", job->library);
    else
        setenv("CLAUTOFLUSH_MODE", "off", 1);
}

static _Noreturn void become_child(const struct job *job, pid_t probe, int output)
{
    /* A hung child must not outlive the probe, nor a crashed one leave a core file. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != probe)
        _exit(PROBE_TROUBLE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});

    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    set_environment(job);
    execv("/proc/self/exe", (char *const *)job->arguments);
    perror("cannot run /proc/self/exe");
    _exit(PROBE_TROUBLE);
}

static void start(struct child *child)
{
    int ends[2];
    pid_t probe = getpid();
    signal(SIGCHLD, SIG_DFL); /* if it is inherited as ignored, no exit status is kept */
    if (pipe2(ends, O_CLOEXEC) != 0 || (child->pid = fork()) < 0)
        report_trouble("cannot start a process: %s", strerror(errno));
    if (child->pid == 0)
        become_child(child->job, probe, ends[1]);
    close(ends[1]);
    child->output = ends[0];
    child->started = now_ms();
    child->deadline = child->started + SET_UP_LIMIT_MS;
}

static void take_line(struct child *child, char *line)
{
    uint64_t now = now_ms();
    if (!strcmp(line, READY_LINE)) {
        /* A machine that was slow to set up is given that much longer. */
        child->phase = RUNNING;
        child->deadline = now + child->job->limit_ms + (now - child->started);
        *child->last_line = '\0';
    } else if (!strcmp(line, RIGHT_LINE)) {
        child->phase = EXITING;
        child->deadline = now + EXIT_LIMIT_MS;
    } else if (*line) {
        snprintf(child->last_line, sizeof child->last_line, "%.500s", line);
        if (child->job->listener)
            child->job->listener(line, child->job->data);
    }
}

/* Returns whether anything came. A line that is too long is cut short. */
static bool read_output(struct child *child, int wait_ms)
{
    char bytes[4096];
    if (poll(&(struct pollfd){.fd = child->output, .events = POLLIN}, 1, wait_ms) <= 0)
        return false;
    ssize_t count = read(child->output, bytes, sizeof bytes);
    if (count == 0) {
        close(child->output);
        child->output = -1; /* from now on, poll only sleeps */
    }
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n') {
            child->line[child->length] = '\0';
            child->length = 0;
            take_line(child, child->line);
        } else if (child->length < sizeof child->line - 1) {
            child->line[child->length++] = bytes[i];
        }
    }
    return count > 0;
}

/* The end of the output is no sign of the end of the child: a driver's daemon may keep it open. */
static bool ends_in_time(struct child *child)
{
    bool ended = false, late = false;
    while (!ended && !late) {
        read_output(child, TICK_MS);
        late = now_ms() > child->deadline;
        ended = waitpid(child->pid, &child->status, WNOHANG) == child->pid;
    }
    for (uint64_t until = now_ms() + 100; ended && now_ms() < until && read_output(child, 0);)
        continue;
    return ended;
}

static struct run judge_exit(const struct child *child)
{
    struct run run = {.outcome = CRASHES};
    const char *said = child->last_line, *colon = *said ? ": " : "";
    if (WIFSIGNALED(child->status)) {
        snprintf(run.detail, sizeof run.detail, "%s%s%s%s", strsignal(WTERMSIG(child->status)),
                 child->phase == EXITING ? " at exit" : "", colon, said);
        return run;
    }
    int status = WEXITSTATUS(child->status);
    if (status == PROBE_TROUBLE)
        report_trouble("%s", said);
    if (status == 0 && child->phase == EXITING)
        run.outcome = ENDS_RIGHT;
    else if (status == SKIPPED)
        run.outcome = NOT_RUN;
    else
        snprintf(run.detail, sizeof run.detail, "exit status %d%s%s", status, colon, said);
    if (status == EXIT_FAILURE)
        run.outcome = GOES_WRONG;
    return run;
}

/* A process that is stuck inside a kernel driver may not even die, so this wait has a limit too. */
static struct run stop_hung(struct child *child)
{
    static const char *const when[] = {
        [SETTING_UP] = "while setting up", [RUNNING] = "", [EXITING] = "at exit"};
    struct run run = {.outcome = HANGS};
    snprintf(run.detail, sizeof run.detail, "%s", when[child->phase]);
    kill(child->pid, SIGKILL);
    child->deadline = now_ms() + EXIT_LIMIT_MS;
    ends_in_time(child);
    return run;
}

struct run process_run(const struct job *job)
{
    struct child child = {.job = job};
    start(&child);
    struct run run = ends_in_time(&child) ? judge_exit(&child) : stop_hung(&child);
    if (child.output >= 0)
        close(child.output);
    return run;
}
