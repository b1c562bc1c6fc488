/* Was the program waiting for a callback that came late, or doing work of its own? If it was
 * waiting, some thread made no OpenCL call for a while before, and goes on as soon as it has come.
 *
 * "As soon as" is measured in the thread's own processor time and sleeps where it can be, so that a
 * busy machine gives the same answer. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "findings/auditors.h"
#include "model/gate.h"
#include "os/lock.h"

/* A blocked thread reacts if it is woken within this time. */
#define WAKE_MS 50

/* One that spins, or sleeps in a loop, reacts if it makes its next call at once; or later, if it
 * has only finished its present sleep and done little work. */
#define AT_ONCE_MS 25
#define SLEEP_MS 250
#define CPU_NS 25000000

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

/* Only the library's own thread calls this, and nothing can cancel that. */
static void read_task_file(const struct thread *thread, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread->id, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static struct scheduling scheduling_of(const struct thread *thread)
{
    static const char sleeps[] = "\nvoluntary_ctxt_switches:";
    char text[4096];
    read_task_file(thread, "status", text, sizeof text);
    const char *field = strstr(text, sleeps);
    return (struct scheduling){strstr(text, "\nState:\tR") != NULL,
                               field ? strtoull(field + strlen(sleeps), NULL, 10) : 0};
}

static bool is_in_plain_sleep(const struct thread *thread)
{
    char text[16], *end;
    read_task_file(thread, "syscall", text, sizeof text);
    long number = strtol(text, &end, 10);
    return end != text && (number == SYS_nanosleep || number == SYS_clock_nanosleep);
}

static bool waits_at_gate(const struct thread *thread)
{
    for (unsigned i = 0; i < thread->wait.count; i++)
        if (need_is_gated(&thread->wait.needs[i]))
            return true;
    return false;
}

/* How a thread that was sampled has spent the time since. A callback cannot end a plain sleep, or a
 * call into the driver that no user event holds up, so such an end is no reaction. */
static void classify(struct thread *thread)
{
    struct vigil *vigil = &audit_of(thread)->vigil;
    const struct api_row *call = PEEK(thread->call);
    bool is_in_driver = call && call->kind != KIND_QUERY && !waits_at_gate(thread);
    if (vigil->state == VIGIL_NONE || vigil->calls != audit_of(thread)->calls || is_in_driver) {
        vigil->state = VIGIL_NONE;
        return;
    }
    uint64_t cpu = cpu_ns(vigil);
    if (cpu != vigil->cpu_ns || scheduling_of(thread).runnable)
        vigil->state = VIGIL_RUNNING;
    else
        vigil->state = is_in_plain_sleep(thread) ? VIGIL_NONE : VIGIL_BLOCKED;
    vigil->cpu_ns = cpu;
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
    audit_convict(take_charges());
}

void reaction_sample(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        struct vigil *vigil = &audit_of(thread)->vigil;
        if (!vigil->has_clock || thread_in_callback(thread))
            continue;
        vigil->state = VIGIL_SAMPLED;
        vigil->calls = audit_of(thread)->calls;
        vigil->queries = thread->queries;
        vigil->cpu_ns = cpu_ns(vigil);
    }
}

bool reaction_saw_calls(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next)
        if (audit_of(thread)->vigil.has_clock && !thread_in_callback(thread) &&
            audit_of(thread)->vigil.calls != audit_of(thread)->calls)
            return true;
    return false;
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
    for (struct thread *thread = threads; thread && !follows; thread = thread->next)
        classify(thread);
}

void reaction_delivered(void)
{
    delivered_ms = now_ms();
    for (struct thread *thread = threads; thread && charges; thread = thread->next) {
        if (audit_of(thread)->vigil.state == VIGIL_RUNNING) {
            audit_of(thread)->vigil.cpu_ns = cpu_ns(&audit_of(thread)->vigil);
            audit_of(thread)->vigil.sleeps = scheduling_of(thread).sleeps;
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
        if (audit_of(thread)->vigil.state == VIGIL_BLOCKED &&
            (cpu_ns(&audit_of(thread)->vigil) != audit_of(thread)->vigil.cpu_ns ||
             scheduling_of(thread).runnable))
            convict();
    return charges && unpolled;
}

/* What stands behind the user event may take any time to run, so this does not wait to see. */
void reaction_to_user_event(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        bool polls = audit_of(thread)->vigil.state == VIGIL_RUNNING &&
                     thread->queries != audit_of(thread)->vigil.queries;
        if (polls || waits_at_gate(thread))
            convict();
    }
}

struct charge *reaction_pass_on(void)
{
    return take_charges();
}

static bool reacts(const struct vigil *vigil, uint64_t sleeps)
{
    uint64_t elapsed = delivered_ms ? now_ms() - delivered_ms : 0;
    if (vigil->state == VIGIL_BLOCKED)
        return elapsed < WAKE_MS || unpolled;
    if (vigil->state != VIGIL_RUNNING)
        return false;
    uint64_t cpu = cpu_ns(vigil) - vigil->cpu_ns;
    bool slept_again = sleeps > vigil->sleeps;
    return elapsed < AT_ONCE_MS || (!slept_again && cpu < CPU_NS && elapsed < SLEEP_MS);
}

void reaction_notice_call(struct thread *self)
{
    POKE(audit_of(self)->calls, PEEK(audit_of(self)->calls) + 1);
    if (LIKELY(audit_of(self)->vigil.has_clock && !PEEK(expecting)))
        return;
    struct rusage usage; /* before the lock, since to wait for that counts as a sleep */
    getrusage(RUSAGE_THREAD, &usage);
    lock();
    if (!audit_of(self)->vigil.has_clock)
        audit_of(self)->vigil.has_clock =
            pthread_getcpuclockid(pthread_self(), &audit_of(self)->vigil.clock) == 0;
    if (reacts(&audit_of(self)->vigil, (uint64_t)usage.ru_nvcsw))
        convict();
    audit_of(self)->vigil.state = VIGIL_NONE;
    /* Once it is too late for any reaction, calls need not come here. */
    if (delivered_ms && !unpolled && now_ms() - delivered_ms > SLEEP_MS)
        charges_drop(take_charges());
    unlock();
}

void reaction_after_fork(void)
{
    charges_drop(take_charges());
    for (struct thread *thread = threads; thread; thread = thread->next)
        audit_of(thread)->vigil = (struct vigil){0};
}
