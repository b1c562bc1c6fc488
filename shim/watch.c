/* A thread times the blocking calls. A polling loop times itself, as it keeps calling us. */
#include "watch.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hang.h"

/* After the first few reports, only a wait twice as long as any that has ended gets one. */
#define FREE_REPORTS 3
#define MAX_REPORTS 10

#define MIN_POLLS 8 /* fewer are a glance now and then, not a loop */

struct watch {
    struct command call;
    pid_t thread;
    uint64_t since_ms;
    bool reported;
    struct watch *prev, *next;
    unsigned count, room;
    struct need needs[];
};

static struct watch *watches;
static bool busy; /* a call has blocked since the last tick */
static unsigned reports;
static uint64_t longest_ms;
static THREAD_LOCAL pid_t own_thread;

static pid_t this_thread(void)
{
    return own_thread ? own_thread : (own_thread = (pid_t)syscall(SYS_gettid));
}

static uint64_t limit_ms(void)
{
    if (reports >= MAX_REPORTS)
        return NEVER;
    return reports >= FREE_REPORTS && 2 * longest_ms > options.hang_after_ms
               ? 2 * longest_ms
               : options.hang_after_ms;
}

static void report(struct stall *stall)
{
    KEEP_ERRNO;
    reports++;
    stall->last_free = reports == FREE_REPORTS;
    stall->last = reports == MAX_REPORTS;
    struct diagnosis *diagnosis = hang_diagnose(stall);
    unlock();
    if (diagnosis && options.log >= LOG_WARN)
        hang_print(diagnosis);
    if (options.on_hang == HANG_ABORT)
        abort();
    free(diagnosis);
    lock();
}

static void ended(const struct command *call, uint64_t since_ms, bool reported)
{
    if (!reported && reports < FREE_REPORTS)
        return;
    uint64_t waited_ms = now_ms() - since_ms;
    if (waited_ms > longest_ms)
        longest_ms = waited_ms;
    if (reported) {
        worker_await(&watch_worker); /* so that the report comes first */
        unlock();
        hang_withdraw(call->call, this_thread(), waited_ms);
        lock();
    }
}

static unsigned tick(void)
{
    uint64_t now = now_ms(), limit = limit_ms(), nap = busy ? options.hang_after_ms : 0;
    busy = false;
    for (struct watch *watch = watches; watch && limit != NEVER; watch = watch->next) {
        uint64_t waited = now - watch->since_ms;
        if (watch->reported)
            continue;
        if (waited >= limit) {
            watch->reported = true;
            report(&(struct stall){watch->call, watch->thread, waited, .needs = watch->needs,
                                   .count = watch->count});
            return 1; /* the list may have changed */
        }
        if (!nap || limit - waited < nap)
            nap = limit - waited;
    }
    return nap < WORKER_NAP_MS ? (unsigned)nap : WORKER_NAP_MS;
}

struct worker watch_worker = {
    .name = "clautoflush-dog", .loss = "a call that hangs will not be reported", .tick = tick};

struct watch *watch_new(const struct command *call, unsigned room)
{
    KEEP_ERRNO;
    if (room > HANG_VISITS)
        room = HANG_VISITS;
    struct watch *watch = options.hang_after_ms && reports < MAX_REPORTS
                              ? malloc(sizeof *watch + room * sizeof(struct need))
                              : NULL;
    if (watch)
        *watch = (struct watch){.call = *call, .thread = this_thread(), .room = room};
    return watch;
}

void watch_add(struct watch *watch, const struct need *need)
{
    if (!watch || (need->user ? need->user->set : need->pos <= need->queue->finished))
        return;
    struct need *last = watch->count ? &watch->needs[watch->count - 1] : NULL;
    if (last && need->queue && last->queue == need->queue) {
        if (need->pos > last->pos)
            *last = *need;
    } else if (watch->count < watch->room) {
        need_hold(need);
        watch->needs[watch->count++] = *need;
    }
}

void watch_start(struct watch *watch)
{
    if (!watch)
        return;
    watch->since_ms = now_ms();
    DL_APPEND(watches, watch);
    busy = true;
    worker_wake(&watch_worker);
}

void watch_end(struct watch *watch)
{
    if (!watch)
        return;
    if (watch->prev)
        DL_DELETE(watches, watch);
    for (unsigned i = 0; i < watch->count; i++)
        need_drop(&watch->needs[i]);
    ended(&watch->call, watch->since_ms, watch->reported);
    KEEP_ERRNO;
    free(watch);
}

/* Counts a poll. Returns whether it is time for a report. */
static bool outlasts(struct streak *streak, uint64_t now)
{
    if (!streak->count)
        *streak = (struct streak){.since_ms = now};
    if (streak->count < MIN_POLLS)
        streak->count++;
    if (streak->reported || streak->count < MIN_POLLS || now - streak->since_ms < limit_ms())
        return false;
    return streak->reported = true;
}

void watch_poll(struct event *event, const struct command *call, bool complete)
{
    struct need need = event->need;
    struct streak *streak = &event->polls;
    if (!options.hang_after_ms)
        return;
    if (complete || (need.queue && need.pos <= need.queue->finished)) {
        if (!streak->count && need.queue)
            streak = &need.queue->fresh_polls;
        struct streak past = *streak;
        *streak = (struct streak){0};
        if (past.count)
            ended(call, past.since_ms, past.reported);
        return;
    }

    uint64_t now = now_ms();
    bool fresh = !streak->count && need.queue && strstr(need.command.call, "Marker");
    bool due = outlasts(streak, now);
    if (fresh)
        due = outlasts(streak = &need.queue->fresh_polls, now);
    if (due)
        report(&(struct stall){*call, this_thread(), now - streak->since_ms, .polls = true,
                               .fresh_markers = fresh, .needs = &need, .count = 1});
}

/* The calls in progress were other threads', but for one that this thread may be inside. */
void watch_after_fork(void)
{
    struct watch *watch, *next;
    DL_FOREACH_SAFE (watches, watch, next)
        watch->prev = NULL;
    watches = NULL;
    own_thread = 0;
    worker_after_fork(&watch_worker);
}
