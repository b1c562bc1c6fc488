/* Words a finding. */
#include "findings/report.h"

#include <inttypes.h>

#include "findings/tally.h"

#define CALLERS_IN_TEXT 4

void report_put_name(struct message *message, enum finding_kind kind, uint64_t fingerprint)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, fingerprint);
    message_text(message, " [%s %s]", finding_id(kind), digits);
    message_string(message, "id", finding_id(kind));
    message_string(message, "fingerprint", digits);
}

static void put_headline(struct message *message, const struct finding *finding)
{
    unsigned queue = finding->unflushed.queue;
    switch (finding->kind) {
    case UNFLUSHED_DEPENDENCY:
        message_text(message, "queue %u waits for queue %u, which was not flushed",
                     finding->needed_by.queue, queue);
        break;
    case UNFLUSHED_POLL:
        message_text(message, "%s is polled, but queue %u was not flushed",
                     finding->fresh_markers ? "a fresh marker" : "an event", queue);
        break;
    case UNFLUSHED_CALLBACK:
        message_text(message, "an event is awaited by callback, but queue %u was not flushed",
                     queue);
        break;
    case UNFLUSHED_SEMAPHORE:
        message_text(message, "a semaphore is signalled, but queue %u was not flushed", queue);
        break;
    case FLUSHED_BY_TIMER:
        message_text(message, "the timer flushed queue %u, and the program seemed to need that",
                     queue);
        break;
    }
}

static void put_side(struct message *message, const char *key, const char *label,
                     const struct finding_side *side, const char *kernel,
                     const struct report_stack *stack)
{
    message_line(message, "  %s: %s", label, side->call);
    if (*kernel)
        message_text(message, " \"%s\"", kernel);
    message_text(message, " on queue %u, at ", side->queue);
    place_text(message, &stack->places[0]);
    for (unsigned i = 1; i < stack->count && i <= CALLERS_IN_TEXT; i++) {
        message_line(message, "    called from ");
        place_text(message, &stack->places[i]);
    }

    message_open(message, key, '{');
    message_string(message, "call", side->call);
    message_number(message, "queue", side->queue);
    message_string(message, "kernel", *kernel ? kernel : NULL);
    place_json(message, "site", &stack->places[0]);
    message_open(message, "stack", '[');
    for (unsigned i = 0; i < stack->count; i++)
        place_json(message, NULL, &stack->places[i]);
    message_close(message, ']');
    message_close(message, '}');
}

static void put_advice(struct message *message, const struct report *report)
{
    const struct finding *finding = report->finding;
    const struct finding_side *owed = &finding->unflushed;
    if (finding->fresh_markers) {
        message_line(message, "  A flush alone does not mend this loop: each new marker may be "
                              "pending when it is queried.");
        message_line(message,
                     "  Keep one marker, call clFlush(queue %u), and poll that marker "
                     "instead of repeating the %s at ",
                     owed->queue, owed->call);
        message_boolean(message, "fresh_markers", true);
    } else {
        message_line(message, "  %s clFlush(queue %u) after the %s at ",
                     finding->kind == FLUSHED_BY_TIMER ? "If it waits for this command, add"
                                                       : "Add",
                     owed->queue, owed->call);
    }
    place_text(message, &report->unflushed.places[0]);

    char line[64];
    snprintf(line, sizeof line, "%s:%016" PRIx64, finding_id(finding->kind), report->fingerprint);
    message_line(message, "  To silence it, put this line in a --suppress file: %s", line);
    message_string(message, "suppression", line);
}

void report_send(const struct report *report)
{
    const struct finding *finding = report->finding;
    bool is_note = finding->kind == FLUSHED_BY_TIMER;
    struct message message;
    if (!message_begin(&message, is_note ? "note" : "finding"))
        return;
    put_headline(&message, finding);
    report_put_name(&message, finding->kind, report->fingerprint);
    put_side(&message, "unflushed", "unflushed", &finding->unflushed, finding->kernel,
             &report->unflushed);
    if (finding->needed_by.call)
        put_side(&message, "needed_by", "needed by", &finding->needed_by, "", &report->needed_by);
    put_advice(&message, report);

    if (message_end(&message)) {
        if (!is_note)
            tally_add_finding(finding_id(finding->kind), report->fingerprint, &message);
        if (options.log >= LOG_WARN)
            message_write(&message);
    }
    message_free(&message);
}
