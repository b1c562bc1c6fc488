#include "findings/grace.h"

#include <stdlib.h>

#include "findings/report.h"
#include "findings/standstill.h"
#include "os/memory.h"

/* A run with this many findings has failed already, and need not be slow as well. */
#define HURRY_AFTER 8

/* Finding the lines of two stacks is slow, so it is not done for a flush that comes within this. */
#define RESOLVE_AFTER_MS 10

/* What is known of a pair of stacks before it has been a finding. */
static struct pair {
    struct job resolution;
    struct finding_key key;
    struct finding finding;
    enum { UNRESOLVED, RESOLVING, RESOLVED } state;
    uint64_t fingerprint;
    bool suppressed, paid;
    UT_hash_handle hh;
} * pairs;

/* The library's own delay must not look like a hang. */
static uint64_t within_hang_after(uint64_t ms, unsigned quarters)
{
    uint64_t most = (uint64_t)options.hang_after_ms * quarters / 4;
    return most && ms > most ? most : ms;
}

uint64_t grace_ms(void)
{
    return within_hang_after(options.grace_ms, 2) / (finding_count < HURRY_AFTER ? 1 : 4);
}

/* It is no whole number of graces, since a program's own work tends to last a round time. */
uint64_t grace_long_ms(void)
{
    return within_hang_after(grace_ms() * 33 / 4, 3);
}

uint64_t grace_longest_ms(void)
{
    return within_hang_after(grace_long_ms() * 2, 3);
}

uint64_t grace_look_ms(void)
{
    uint64_t ms = grace_ms() / 16;
    return ms < 1 ? 1 : ms > 100 ? 100 : ms;
}

static void resolve_pair(struct job *job)
{
    struct pair *pair = (struct pair *)job;
    struct resolved *resolved = resolve(&pair->finding);
    if (!resolved)
        return;
    lock();
    pair->fingerprint = resolved->fingerprint;
    pair->suppressed = resolved->suppressed;
    pair->state = RESOLVED;
    unlock();
    free(resolved);
}

static struct pair *pair_of(const struct finding *finding)
{
    KEEP_ERRNO;
    struct finding_key key = finding_key(finding);
    struct pair *pair;
    HASH_FIND(hh, pairs, &key, sizeof key, pair);
    if (pair || !(pair = allocate(sizeof *pair)))
        return pair;
    *pair = (struct pair){.resolution.run = resolve_pair, .key = key, .finding = *finding};
    HASH_ADD(hh, pairs, key, sizeof key, pair);
    if (HASH_ADDED(pair))
        return pair;
    deallocate(pair);
    return NULL;
}

/* Lines that were found only through suppressed callers say nothing of one that is not. */
static bool is_needless(const struct finding *finding, uint64_t age_ms)
{
    if (finding_has_stacks(finding))
        return true;
    bool had_grace = age_ms >= grace_ms();
    if (!(finding_has_any() && age_ms >= RESOLVE_AFTER_MS) && !(options.suppress && had_grace))
        return false;
    struct pair *pair = pair_of(finding);
    if (pair && pair->state == UNRESOLVED) {
        pair->state = RESOLVING;
        lock_defer(&pair->resolution);
    }
    return pair && pair->state == RESOLVED &&
           (finding_has_lines(pair->fingerprint, false) ||
            (pair->suppressed && (had_grace || finding_has_lines(pair->fingerprint, true))));
}

bool grace_is_needless(const struct candidate *candidates, uint64_t age_ms)
{
    bool needless = true;
    for (; candidates; candidates = candidates->next)
        needless &= is_needless(&candidates->finding, age_ms);
    return needless;
}

uint64_t grace_left_ms(const struct candidate *candidates, uint64_t since_ms)
{
    uint64_t age = now_ms() - since_ms, grace = grace_ms(), look = grace_look_ms();
    if (grace_is_needless(candidates, age) || age >= grace_long_ms())
        return 0;
    if (age < RESOLVE_AFTER_MS && RESOLVE_AFTER_MS < look)
        return RESOLVE_AFTER_MS - age;
    if (age + 2 * look < grace) /* a standstill takes two surveys to show */
        return look;
    struct standstill standstill = standstill_since(since_ms);
    return age >= grace && standstill.lasted_ms && !standstill.timed ? 0 : look;
}

void grace_pay(const struct candidate *candidates)
{
    for (struct pair *pair; candidates; candidates = candidates->next)
        if ((pair = pair_of(&candidates->finding)))
            pair->paid = true;
}

bool grace_is_paid(const struct candidate *candidates)
{
    for (const struct pair *pair; candidates; candidates = candidates->next)
        if (!(pair = pair_of(&candidates->finding)) || !pair->paid)
            return false;
    return true;
}
