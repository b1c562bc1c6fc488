/* Catches DUMP_SIGNAL, and passes it on to any other handler that the process has given it.
 *
 * A program removes its handler by putting back the one that it found, which may be ours. To tell
 * that from our own claim, we put a different function in front of each handler that we replace. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hangs/watch.h"

#define EACH_CLAIM(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define CLAIMS 8

static atomic_bool received;

static struct claim {
    struct sigaction replaced;
    atomic_bool has_run;
    _Atomic pid_t passing_on; /* The thread that is in the replaced handler. */
} claims[CLAIMS];

static unsigned claim_count;

static bool is_a_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The other handler may call the one that it replaced, or raise the signal again. Either may lead
 * back here, and must go no further. */
static void receive(struct claim *claim, int number, siginfo_t *info, void *registers)
{
    const struct sigaction *other = &claim->replaced;
    received = true;
    pid_t self = (pid_t)syscall(SYS_gettid);
    if (!is_a_function(other) ||
        (other->sa_flags & SA_RESETHAND && atomic_exchange(&claim->has_run, true)) ||
        atomic_exchange(&claim->passing_on, self) == self)
        return;
    if (other->sa_flags & SA_SIGINFO)
        other->sa_sigaction(number, info, registers);
    else
        other->sa_handler(number);
    claim->passing_on = 0;
}

#define DEFINE_HANDLER(index)                                                                      \
    static void receive_##index(int number, siginfo_t *info, void *registers)                      \
    {                                                                                              \
        receive(&claims[index], number, info, registers);                                          \
    }
EACH_CLAIM(DEFINE_HANDLER)

#define NAME_HANDLER(index) receive_##index,
static void (*const handlers[CLAIMS])(int, siginfo_t *, void *) = {EACH_CLAIM(NAME_HANDLER)};

/* After that many different handlers, the signal is left to the program. */
void dump_signal_claim(void)
{
    struct sigaction present;
    if (!options.dump_signal || sigaction((int)options.dump_signal, NULL, &present) != 0)
        return;
    for (unsigned i = 0; i < claim_count; i++)
        if (present.sa_sigaction == handlers[i])
            return;
    unsigned index = 0;
    while (index < claim_count && (claims[index].replaced.sa_handler != present.sa_handler ||
                                   claims[index].replaced.sa_flags != present.sa_flags))
        index++;
    if (index == CLAIMS)
        return;
    if (index == claim_count)
        claims[claim_count++].replaced = present;
    claims[index].has_run = false;

    int kept = is_a_function(&present) ? present.sa_flags & (SA_RESTART | SA_ONSTACK) : SA_RESTART;
    struct sigaction ours = present, displaced;
    ours.sa_sigaction = handlers[index];
    ours.sa_flags = kept | SA_SIGINFO | SA_NODEFER;
    sigdelset(&ours.sa_mask, (int)options.dump_signal);

    /* If the program has changed the handler since we looked, its choice is put back. */
    if (sigaction((int)options.dump_signal, &ours, &displaced) == 0 &&
        displaced.sa_handler != present.sa_handler)
        sigaction((int)options.dump_signal, &displaced, NULL);
}

bool dump_signal_received(void)
{
    for (unsigned i = 0; i < claim_count; i++)
        claims[i].passing_on = 0; /* The other handler may have left by a jump. */
    return atomic_exchange(&received, false);
}
