/* Waits for the program, and stands in for it towards whoever started the launcher.
 *
 * The program stays in the launcher's process group, so that terminals, job control and pipelines
 * treat it as they would if it had been started directly. A signal to that group therefore reaches
 * it without our help, and must not be passed on a second time. Nothing in a signal says whether it
 * was sent to the group, so a second child, the witness, is asked whether it got the signal too. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"
#include "log/options.h"

#define WITNESS_PATIENCE_S 2
#define RELAY_PERIOD_NS 200000000

/* What the launcher inherited, and the program must inherit in turn. */
static sigset_t first_mask;
static struct sigaction first_child_action;

static pid_t program_id, witness_id;
static int witness = -1; /* a socket */

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

void hold_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &first_mask);

    /* If SIGCHLD is ignored, the kernel discards the program's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &first_child_action);
}

/* The child is killed if the launcher is, since SIGKILL cannot be passed on. */
static pid_t fork_child(void)
{
    pid_t launcher = getpid(), child = fork();
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != launcher)
        _exit(LAUNCHER_FAILED);
    return child;
}

static _Noreturn void be_witness(int socket)
{
    prctl(PR_SET_NAME,
          "signal-witness"); /* so that `pkill clautoflush` does not look like a group */
    int number;
    while (read(socket, &number, sizeof number) == sizeof number) {
        sigset_t set = only(number);
        bool got_it = sigtimedwait(&set, NULL, &(struct timespec){0}) == number;
        send(socket, &got_it, sizeof got_it, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return;
    witness_id = fork_child();
    if (witness_id == 0) {
        close(ends[0]);
        be_witness(ends[1]);
    }
    close(ends[1]);
    witness = ends[0];
    setsockopt(witness, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = WITNESS_PATIENCE_S},
               sizeof(struct timeval));
}

static void stop_witness(void)
{
    if (witness_id > 0 && kill(witness_id, SIGKILL) == 0)
        waitpid(witness_id, NULL, 0);
    close(witness);
    witness_id = witness = -1;
}

/* Linux signals the newest member of a group first, so the witness has it before the launcher. */
static bool went_to_group(const siginfo_t *signal)
{
    bool got_it = false;
    ssize_t size = send(witness, &signal->si_signo, sizeof signal->si_signo, MSG_NOSIGNAL);
    if (size > 0)
        while ((size = read(witness, &got_it, sizeof got_it)) < 0 && errno == EINTR)
            ;
    if (size > 0)
        return got_it;
    stop_witness();
    return signal->si_code == SI_KERNEL; /* as a terminal's signals do */
}

static void pass_on(const siginfo_t *signal)
{
    bool to_group = went_to_group(signal);
    if (signal->si_code <= 0 && signal->si_pid == program_id) {
        if (!to_group && getppid() > 1) /* the program meant it for its parent */
            kill(getppid(), signal->si_signo);
    } else if (!to_group) {
        kill(program_id, signal->si_signo);
    } else if (getpgid(program_id) != getpgrp()) { /* it has made a group of its own */
        kill(-getpgid(program_id), signal->si_signo);
    }
}

/* Takes the signal's default action, which stops or ends the launcher. */
static void suffer(int number)
{
    sigset_t set = only(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static int await_program(void)
{
    sigset_t all;
    sigfillset(&all);
    bool asked_to_stop = false;
    for (int stopped_by = 0;;) {
        siginfo_t signal;
        int status;
        int number = sigtimedwait(&all, &signal, &(struct timespec){.tv_nsec = RELAY_PERIOD_NS});
        if (number > 0 && (number != SIGCHLD || signal.si_code <= 0))
            pass_on(&signal);
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT)
            asked_to_stop = number != SIGCONT;
        relay_pass_on();

        /* As a container's first process, the launcher is also left every orphan. */
        for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
            bool ended = WIFEXITED(status) || WIFSIGNALED(status);
            if (child == program_id && ended)
                return status;
            if (child == program_id)
                stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
            if (child == witness_id && ended)
                witness_id = -1;
        }

        /* A shell takes the terminal back when its own child stops. Whoever stops the program alone
         * with SIGSTOP will continue it alone too, so the launcher must not follow that. */
        if (stopped_by && (stopped_by != SIGSTOP || asked_to_stop)) {
            suffer(stopped_by);
            stopped_by = 0;
        }
    }
}

int supervise(char **program)
{
    relay_open();
    program_id = fork_child();
    if (program_id < 0) {
        perror("clautoflush: cannot start a process");
        relay_close();
        return LAUNCHER_FAILED << 8;
    }
    if (program_id == 0) {
        sigaction(SIGCHLD, &first_child_action, NULL);
        sigprocmask(SIG_SETMASK, &first_mask, NULL);
        execute(program);
    }

    /* The ends of a pipeline must see it when the program closes these. The log may be stdout. */
    close(STDIN_FILENO);
    if (!options.log_file)
        close(STDOUT_FILENO);
    start_witness();
    int status = await_program();
    stop_witness();
    relay_close();
    return status;
}

void end_like(int status)
{
    if (WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    prctl(PR_SET_DUMPABLE, 0); /* a core of the launcher's would replace the program's */
    suffer(WTERMSIG(status));
    _exit(128 + WTERMSIG(status)); /* a container's first process cannot signal itself */
}
