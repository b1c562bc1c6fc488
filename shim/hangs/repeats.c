/* Keeps a program with many slow waits from filling the log, without ever silencing it for good.
 *
 * A site's first few messages come at once. After those, a stall must last twice as long as any
 * that has ended there, and the pause between messages doubles each time. A site that has had no
 * message for a long while starts again. */
#include "hangs/alarm.h"
#include "os/table.h"

#define FREE_MESSAGES 3
#define FORGET_AFTER_LIMITS 120 /* This makes an hour by default. */
#define USUAL_LIMIT_MS 30000    /* Failed waits are reported even if HANG_AFTER is 0. */

static struct history {
    uint64_t key, last_ms, longest_ms;
    unsigned messages;
} histories[256];

uint64_t repeats_key(unsigned topic, const struct api_row *call, call_site site)
{
    uintptr_t parts[] = {topic, (uintptr_t)call, (uintptr_t)site};
    return hash_pointers(parts, sizeof parts);
}

/* The site's history; or, if it has none, the one that is best spared. */
static struct history *find(uint64_t key)
{
    struct history *oldest = histories;
    for (struct history *history = histories; history < histories + COUNT(histories); history++) {
        if (history->key == key || !history->messages)
            return history;
        if (history->last_ms < oldest->last_ms)
            oldest = history;
    }
    return oldest;
}

static uint64_t shortfall(uint64_t have, uint64_t need)
{
    return have < need ? need - have : 0;
}

struct admission repeats_admit(uint64_t key, uint64_t waited_ms)
{
    /* This clock runs on while the watch sleeps, so that an idle hour counts. */
    uint64_t now = now_ms();
    uint64_t limit = options.hang_after_ms ? options.hang_after_ms : USUAL_LIMIT_MS;
    struct history *history = find(key);
    uint64_t until_forgotten = shortfall(now - history->last_ms, FORGET_AFTER_LIMITS * limit);
    if (history->key != key || !until_forgotten)
        *history = (struct history){.key = key};

    if (history->messages >= FREE_MESSAGES) {
        uint64_t pause = 2 * limit << (history->messages - FREE_MESSAGES);
        uint64_t too_soon = shortfall(now - history->last_ms, pause);
        uint64_t too_short = shortfall(waited_ms, 2 * history->longest_ms);
        uint64_t delay = too_soon > too_short ? too_soon : too_short;
        if (delay)
            return (struct admission){delay < until_forgotten ? delay : until_forgotten, false};
    }
    history->last_ms = now;
    return (struct admission){0, ++history->messages == FREE_MESSAGES};
}

void repeats_note_end(uint64_t key, uint64_t waited_ms)
{
    struct history *history = find(key);
    if (history->key == key && history->longest_ms < waited_ms)
        history->longest_ms = waited_ms;
}

void repeats_after_fork(void)
{
    for (size_t i = 0; i < COUNT(histories) && histories[i].messages; i++)
        histories[i] = (struct history){0};
}
