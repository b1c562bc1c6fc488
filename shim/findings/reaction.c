/* Was the program waiting for a callback that came late, or doing work of its own? If it was
 * waiting, some thread made no OpenCL call for a while before, and goes on as soon as it has come.
 *
 * "As soon as" is measured in the thread's own processor time and sleeps where it can be, so that a
 * busy machine gives the same answer. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/lock.h"
#include "findings/auditors.h"
#include "model/gate.h"

#define WAKE_MS 50    /* for a blocked thread to be woken */
#define AT_ONCE_MS 25 /* for a thread that spins or sleeps in a loop to make its next call, */
#define SLEEP_MS 250  /* or for its present sleep to end, */
#define CPU_NS (25 * 1000000) /* with no more work than this */
#define FORGET_MS 2000

static struct charge *charges;
static struct sites charged_sites;
static atomic_bool expecting;
static uint64_t delivered_ms; /* 0 while the callback runs */
static bool unpolled;         /* the blocked threads are still to be looked at */

static uint64_t cpu_ns(const struct vigil *vigil)
{
    struct timespec time = {0};
    clock_gettime(vigil->clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct scheduling {
    bool runnable;
    uint64_t sleeps;
};

/* Only the library's own thread reads this, and nothing can cancel that. */
static struct scheduling scheduling_of(const struct thread *thread)
{
    static const char sleeps[] = "\nvoluntary_ctxt_switches:";
    char text[4096] = "", path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", thread->id);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && read(fd, text, sizeof text - 1) < 0)
        *text = '\0';
    if (fd >= 0)
        close(fd);
    const char *field = strstr(text, sleeps);
    return (struct scheduling){strstr(text, "\nState:\tR") != NULL,
                               field ? strtoull(field + strlen(sleeps), NULL, 10) : 0};
}

static struct charge *take_charges(void)
{
    struct charge *taken = charges;
    charges = NULL;
    expecting = false;
    return taken;
}

static void convict(void)
{
    if (charges)
        grace_pay(charged_sites, true);
    charges_convict(take_charges());
}

void reaction_sample(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        struct vigil *vigil = &thread->vigil;
        POKE(thread->skips_audit, false);
        if (vigil->has_clock && !thread->in_callback)
            *vigil =
                (struct vigil){true, vigil->clock, thread->calls, thread->queries, cpu_ns(vigil),
                               0,    VIGIL_SAMPLED};
    }
}

bool reaction_saw_calls(void)
{
    const struct thread *thread = threads;
    while (thread && (!thread->vigil.has_clock || thread->in_callback ||
                      (thread->vigil.state != VIGIL_NONE && thread->vigil.calls == thread->calls)))
        thread = thread->next;
    return thread;
}

/* Callbacks that are delivered one after another are judged together. */
void reaction_expect(struct charge *more, struct sites sites)
{
    bool follows = charges && now_ms() - delivered_ms < WAKE_MS;
    if (!follows)
        charges_drop(take_charges());
    LL_CONCAT(more, charges);
    charges = more;
    charged_sites = sites;
    delivered_ms = 0;
    expecting = charges;
    for (struct thread *thread = threads; thread && !follows; thread = thread->next) {
        struct vigil *vigil = &thread->vigil;
        POKE(thread->skips_audit, false);
        if (vigil->state == VIGIL_NONE || vigil->calls != thread->calls) {
            vigil->state = VIGIL_NONE;
            continue;
        }
        uint64_t cpu = cpu_ns(vigil);
        vigil->state =
            cpu == vigil->cpu_ns && !scheduling_of(thread).runnable ? VIGIL_BLOCKED : VIGIL_RUNNING;
        vigil->cpu_ns = cpu;
    }
}

void reaction_delivered(void)
{
    delivered_ms = now_ms();
    for (struct thread *thread = threads; thread && charges; thread = thread->next) {
        if (thread->vigil.state == VIGIL_RUNNING) {
            thread->vigil.cpu_ns = cpu_ns(&thread->vigil);
            thread->vigil.sleeps = scheduling_of(thread).sleeps;
        }
    }
    unpolled = true;
}

bool reaction_poll(void)
{
    if (!charges || !unpolled)
        return false;
    unpolled = now_ms() - delivered_ms < WAKE_MS;
    for (const struct thread *thread = threads; thread; thread = thread->next)
        if (thread->vigil.state == VIGIL_BLOCKED &&
            (cpu_ns(&thread->vigil) != thread->vigil.cpu_ns || scheduling_of(thread).runnable))
            convict();
    return charges && unpolled;
}

/* What stands behind the user event may take any time to run, so this does not wait to see. */
void reaction_to_user_event(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        bool polls =
            thread->vigil.state == VIGIL_RUNNING && thread->queries != thread->vigil.queries;
        for (unsigned i = 0; i < thread->wait.count; i++)
            polls |= need_is_gated(&thread->wait.needs[i]);
        if (polls)
            convict();
    }
}

struct charge *reaction_pass_on(void)
{
    return take_charges();
}

static bool reacts(const struct vigil *vigil)
{
    uint64_t elapsed = delivered_ms ? now_ms() - delivered_ms : 0;
    if (vigil->state == VIGIL_BLOCKED)
        return elapsed < WAKE_MS || unpolled;
    if (vigil->state != VIGIL_RUNNING || elapsed > FORGET_MS)
        return false;
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    uint64_t cpu = cpu_ns(vigil) - vigil->cpu_ns;
    bool slept_again = (uint64_t)usage.ru_nvcsw > vigil->sleeps;
    return elapsed < AT_ONCE_MS || (!slept_again && cpu < CPU_NS && elapsed < SLEEP_MS);
}

void reaction_notice_call(struct thread *self)
{
    POKE(self->calls, PEEK(self->calls) + 1);
    if (LIKELY(self->vigil.has_clock && !PEEK(expecting)))
        return;
    lock();
    if (!self->vigil.has_clock)
        self->vigil.has_clock = pthread_getcpuclockid(pthread_self(), &self->vigil.clock) == 0;
    if (reacts(&self->vigil))
        convict();
    self->vigil.state = VIGIL_NONE;
    unlock();
}

void reaction_after_fork(void)
{
    charges_drop(take_charges());
    for (struct thread *thread = threads; thread; thread = thread->next)
        thread->vigil = (struct vigil){0};
}
