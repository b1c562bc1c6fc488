/* Signals, descriptors and threads belong to the program. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/time.h>

#include "work.h"

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    EXPECT(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

struct signal_state {
    int blocked[NSIG];
    sighandler_t handlers[NSIG];
};

static void get_signal_state(struct signal_state *state)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        state->blocked[number] = sigismember(&mask, number);
        state->handlers[number] = action.sa_handler;
    }
}

/* The signal is blocked after the library's threads have started. If one took it, it would kill. */
int case_sigwait(void)
{
    static struct signal_state before, after;
    set_up();
    get_signal_state(&before);
    tour(false);
    hold_timer(LONG_MAX);
    get_signal_state(&after);
    for (int number = 1; number < NSIG; number++)
        EXPECT(before.blocked[number] == after.blocked[number] &&
               before.handlers[number] == after.handlers[number]);

    sigset_t set = block(SIGUSR1);
    int number;
    kill(getpid(), SIGUSR1);
    EXPECT(sigwait(&set, &number) == 0 && number == SIGUSR1);
    timer_is_held = false;
    return 0;
}

static atomic_int interrupts;

static void count_interrupt(int number)
{
    (void)number;
    interrupts++;
}

/* A profiler's signals, with no SA_RESTART. */
int case_interrupts(void)
{
    set_up();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_interrupt}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (interrupts < 200)
        tour(false);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    return 0;
}

/* close_stderr [FILE]. The file becomes descriptor 2, and gets the program's data. */
int case_close_stderr(void)
{
    close(STDERR_FILENO);
    if (arguments[0])
        EXPECT(open(arguments[0], O_WRONLY | O_CREAT, 0600) == STDERR_FILENO);
    set_up();
    tour(false);
    EXPECT(write(STDERR_FILENO, "data", 4) == (arguments[0] ? 4 : -1));
    return 0;
}

/* Run with a broken stderr: the library must consume its own SIGPIPE, and only its own. */
int case_pending_sigpipe(void)
{
    sigset_t pending;
    block(SIGPIPE);
    set_up();
    tour(false);
    EXPECT(sigpending(&pending) == 0 && !sigismember(&pending, SIGPIPE));
    raise(SIGPIPE);
    tour(false);
    EXPECT(sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE));
    return 0;
}

/* The library's threads end even with work stuck behind a gate, and come back on need. */
int case_idle(void)
{
    set_up();
    AWAIT(library_threads() == 0);
    add(second, new_gate(), NULL);
    for (cl_uint round = 1; round <= 2; round++) {
        add(first, NULL, NULL);
        EXPECT(spin_on_counter(first) == round);
        CL(clFinish(first));
        AWAIT(library_threads() == 0);
    }
    return 0;
}

/* Needs no flush from the library, so it must end even if every one of those fails. */
int case_outwait_timer(void)
{
    set_up();
    hold_timer(0);
    AWAIT(library_threads() == 0);
    EXPECT(read_counter(first, NULL) == 1);
    return 0;
}
