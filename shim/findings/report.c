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
    case UNFLUSHED_AT_EXIT:
        message_text(message,
                     "the process ended, and queue %u was never flushed after its last work",
                     queue);
        break;
    case UNCONFIRMED_CALLBACK:
        message_text(message,
                     "a callback was long delayed since queue %u was not flushed, but the program "
                     "was not seen to wait for it",
                     queue);
        break;
    }
}

static void put_stack_text(struct message *message, const struct resolved_stack *stack,
                           const char *indent, unsigned callers)
{
    place_text(message, &stack->places[0]);
    for (unsigned i = 1; i < stack->count && i <= callers; i++) {
        message_line(message, "%scalled from ", indent);
        place_text(message, &stack->places[i]);
    }
}

static void put_stack_json(struct message *message, const struct resolved_stack *stack)
{
    place_json(message, "site", &stack->places[0]);
    message_open(message, "stack", '[');
    for (unsigned i = 0; i < stack->count; i++)
        place_json(message, NULL, &stack->places[i]);
    message_close(message, ']');
}

static void put_side(struct message *message, const char *key, const char *label,
                     const struct finding_side *side, const char *kernel,
                     const struct resolved_stack *stack)
{
    message_line(message, "  %s: %s", label, side->call);
    if (*kernel)
        message_text(message, " \"%s\"", kernel);
    message_text(message, " on queue %u, at ", side->queue);
    put_stack_text(message, stack, "    ", CALLERS_IN_TEXT);

    message_open(message, key, '{');
    message_string(message, "call", side->call);
    message_number(message, "queue", side->queue);
    message_string(message, "kernel", *kernel ? kernel : NULL);
    put_stack_json(message, stack);
    message_close(message, '}');
}

static void put_advice(struct message *message, const struct resolved *resolved)
{
    const struct finding *finding = resolved->finding;
    const char *flush = resolved->unflushed.by_method ? "queue.flush()" : "clFlush(queue)";
    if (finding->fresh_markers) {
        message_line(message, "  A flush alone does not mend this loop: each new marker may be "
                              "pending when it is queried.");
        message_line(
            message,
            "  Keep one marker, call %s, and poll that marker instead of repeating the %s at ",
            flush, finding->unflushed.call);
        message_boolean(message, "fresh_markers", true);
    } else {
        message_line(message, "  %s %s after the %s at ",
                     finding_is_note(finding->kind) ? "If anything relies on this command, add"
                                                    : "Add",
                     flush, finding->unflushed.call);
    }
    place_text(message, &resolved->unflushed.places[0]);
    message_line(message, "    where queue is queue %u, created at ", finding->unflushed.queue);
    put_stack_text(message, &resolved->queue_created, "      ", 1); /* it is often in a helper */
    message_open(message, "queue_created", '{');
    put_stack_json(message, &resolved->queue_created);
    message_close(message, '}');

    char line[64];
    snprintf(line, sizeof line, "%s:%016" PRIx64, finding_id(finding->kind), resolved->fingerprint);
    if (options.error_exitcode && !finding_is_note(finding->kind))
        message_line(message, "  To silence it, put this line in a --suppress file: %s", line);
    message_string(message, "suppression", line);
}

void report_send(const struct resolved *resolved)
{
    const struct finding *finding = resolved->finding;
    bool is_note = finding_is_note(finding->kind);
    struct message message;
    if (!message_begin(&message, is_note ? "note" : "finding"))
        return;
    put_headline(&message, finding);
    report_put_name(&message, finding->kind, resolved->fingerprint);
    put_side(&message, "unflushed", "unflushed", &finding->unflushed, finding->kernel,
             &resolved->unflushed);
    if (finding->needed_by.call)
        put_side(&message, "needed_by", "needed by", &finding->needed_by, "", &resolved->needed_by);
    put_advice(&message, resolved);

    if (message_end(&message)) {
        /* The launcher's summary shows the whole text. A JSON log keeps each process's record. */
        bool in_summary = !is_note && tally_add_finding(finding_id(finding->kind),
                                                        resolved->fingerprint, &message);
        if (options.log >= LOG_WARN && (!in_summary || options.log_format == FORMAT_JSON))
            message_write(&message);
    }
    message_free(&message);
}
