/* Catches DUMP_SIGNAL, and passes it on to any other handler that the process has given it. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hangs/hang.h"

static atomic_bool received;
static struct sigaction other;
static _Atomic pid_t passing_on; /* the thread that is in the other handler */

static bool is_a_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The other handler may call the one that it replaced, or raise the signal again. Either leads back
 * here, and must go no further. */
static void receive(int number, siginfo_t *info, void *registers)
{
    received = true;
    pid_t self = (pid_t)syscall(SYS_gettid);
    if (!is_a_function(&other) || atomic_exchange(&passing_on, self) == self)
        return;
    if (other.sa_flags & SA_SIGINFO)
        other.sa_sigaction(number, info, registers);
    else
        other.sa_handler(number);
    passing_on = 0;
}

void dump_signal_claim(void)
{
    struct sigaction present;
    if (!options.dump_signal || sigaction((int)options.dump_signal, NULL, &present) != 0 ||
        present.sa_sigaction == receive)
        return;
    other = present;
    int kept = is_a_function(&other) ? other.sa_flags & (SA_RESTART | SA_ONSTACK) : SA_RESTART;
    present.sa_sigaction = receive;
    present.sa_flags = kept | SA_SIGINFO | SA_NODEFER;
    sigdelset(&present.sa_mask, (int)options.dump_signal);
    sigaction((int)options.dump_signal, &present, NULL);
}

bool dump_signal_received(void)
{
    passing_on = 0; /* in case the other handler left by a jump */
    return atomic_exchange(&received, false);
}
