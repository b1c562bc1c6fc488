#include "flush/counts.h"

#include "log/log.h"

_Atomic uint64_t flush_counts[FLUSH_REASONS];
const char *const flush_reason_names[] = {[FOR_WAIT] = "wait",
                                          [FOR_QUERY] = "query",
                                          [FOR_CALLBACK] = "callback",
                                          [FOR_TIMER] = "timer",
                                          [FOR_PRECAUTION] = "precaution"};

static atomic_bool has_told;

uint64_t flush_total(void)
{
    uint64_t total = 0;
    for (enum flush_reason reason = 0; reason < FLUSH_REASONS; reason++)
        total += flush_counts[reason];
    return total;
}

void flush_count(enum flush_reason reason, unsigned queue)
{
    flush_counts[reason]++;
    if (options.log < LOG_NOTICE || reason > FOR_CALLBACK || atomic_exchange(&has_told, true))
        return;
    KEEP_ERRNO;
    struct message message;
    if (!message_begin(&message, "flushed"))
        return;
    message_text(&message, "inserted a clFlush");
    if (queue) {
        message_text(&message, "(queue %u)", queue);
        message_number(&message, "queue", queue);
    }
    message_text(&message, " for a %s; later ones are not reported", flush_reason_names[reason]);
    message_string(&message, "reason", flush_reason_names[reason]);
    message_send(&message);
}

void flush_counts_after_fork(void)
{
    for (enum flush_reason reason = 0; reason < FLUSH_REASONS; reason++)
        flush_counts[reason] = 0;
    has_told = false;
}
