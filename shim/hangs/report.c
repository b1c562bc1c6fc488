/* Words a hang report: what has stalled, and the chain that it waits for. */
#include "hangs/report.h"

#include <inttypes.h>

/* Not %f, which follows the program's locale. */
static void put_duration(struct message *message, uint64_t ms)
{
    if (ms < 10000 && ms % 1000 >= 100)
        message_text(message, "%" PRIu64 ".%" PRIu64 " s", ms / 1000, ms % 1000 / 100);
    else
        message_text(message, "%" PRIu64 " %s", ms < 1000 ? ms : ms / 1000, ms < 1000 ? "ms" : "s");
    message_number(message, "waited_ms", ms);
}

call_site hang_site(struct symbols *symbols, call_site site, const struct anchor *anchor)
{
    call_site unwound = anchor->return_address ? site_unwind(symbols, anchor) : NULL;
    return unwound && unwound != anchor->return_address ? unwound : site;
}

void hang_put_site(struct message *message, struct symbols *symbols, const char *key,
                   call_site site)
{
    struct place place;
    site_resolve(symbols, site, &place);
    place_text(message, &place);
    place_json(message, key, &place);
}

void report_put_site(struct report *report, const char *key, call_site site)
{
    hang_put_site(&report->message, report->symbols, key, site);
}

static void put_call(struct message *message, const struct diagnosis *found)
{
    const struct stall *stall = &found->stall;
    enum call_kind kind = stall->call.call->kind;
    bool on_event = kind == KIND_QUERY || kind == KIND_EVENT_WAIT || stall->kind >= STALL_PENDING;
    message_text(message, "%s", stall->call.call->name);
    if (found->queue)
        message_text(message, "(%squeue %u)", on_event ? "an event of " : "", found->queue);
}

static void put_headline(struct message *message, const struct diagnosis *found)
{
    static const char *const doings[] = {[STALL_WAIT] = "has been in",
                                         [STALL_POLL] = "has been polling",
                                         [STALL_CALL] = "has been in",
                                         [STALL_PENDING] = "has had no callback from",
                                         [STALL_CALLBACK] = "has been running the callback of"};
    const struct stall *stall = &found->stall;
    message_text(message, "thread %d %s ", stall->thread, doings[stall->kind]);
    put_call(message, found);
    message_text(message, " for ");
    put_duration(message, stall->waited_ms);
    if (stall->inserted_flush) {
        message_text(message, ", inside a clFlush that the library inserted");
        message_boolean(message, "inserted_flush", true);
    }
    message_number(message, "thread", (uint64_t)stall->thread);
    message_string(message, "call", stall->call.call->name);
    if (found->queue)
        message_number(message, "queue", found->queue);
}

static void put_sizes(struct message *message, const char *key, const size_t sizes[3])
{
    if (!sizes[0])
        return;
    message_text(message, ", %s ", key);
    message_open(message, key, '[');
    for (unsigned i = 0; i < 3 && sizes[i]; i++) {
        message_text(message, "%s%zu", i ? "x" : "", sizes[i]);
        message_number(message, NULL, sizes[i]);
    }
    message_close(message, ']');
}

static void put_step(struct report *report, const struct step *step)
{
    struct message *message = &report->message;
    const char *kernel = *step->kernel.name ? step->kernel.name : NULL;
    message_open(message, NULL, '{');
    message_string(message, "call", step->command.call->name);
    message_string(message, "kernel", kernel);
    message_line(message, "    %s for ", report->found->chain_is_a_guess ? "may wait" : "waits");
    if (step->user_event) {
        message_text(message, "user event %u, created", step->user_event);
        message_number(message, "user_event", step->user_event);
    } else if (!step->queue) {
        message_text(message, "a callback that was given it, set");
    } else {
        message_text(message, kernel ? "kernel \"%s\" on queue %u" : "%s on queue %u",
                     kernel ? kernel : step->command.call->name, step->queue);
        message_number(message, "queue", step->queue);
        put_sizes(message, "global", step->global);
        put_sizes(message, "local", step->local);
        if (step->launches > 1)
            message_text(message, ", %s%" PRIu64 " times",
                         report->found->launches_left_out ? "at least " : "", step->launches);
        if (step->launches)
            message_number(message, "launches", step->launches);
        message_text(message, ",");
    }
    message_text(message, " at ");
    report_put_site(report, "site", step->command.site);
    char path[PATH_MAX];
    if (saved_source_path(path, &step->kernel.saved))
        message_string(message, "source", path);
    message_close(message, '}');
}

static void put_chain(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    message_line(message, "  ");
    put_call(message, found);
    message_text(message, " at ");
    if (found->stall.call.site || !found->stall.inserted_flush)
        report_put_site(report, "site",
                        hang_site(report->symbols, found->stall.call.site, &found->stall.anchor));
    else
        message_text(message, "the library's own thread");

    message_open(message, "chain", '[');
    for (unsigned i = 0; i < found->step_count; i++) {
        if (i == HANG_STEPS - 1 && found->steps_left_out)
            message_line(message, "    ... and %u more, the last of which", found->steps_left_out);
        put_step(report, &found->steps[i]);
    }
    message_close(message, ']');
    message_open(message, "kernels", '[');
    for (unsigned i = 0; i < found->kernel_count; i++)
        put_step(report, &found->kernels[i]);
    message_close(message, ']');
    if (found->launches_left_out)
        message_line(message, "    ... and for %" PRIu64 " more launches, which were not kept",
                     found->launches_left_out);
    if (found->launches) {
        message_number(message, "launches", found->launches);
        message_number(message, "launches_left_out", found->launches_left_out);
    }
    message_line(message, "%s", "");
}

void hang_print(const struct diagnosis *found)
{
    struct report report = {.found = found};
    struct message *message = &report.message;
    if (!message_begin(message, "hang"))
        return;
    report.symbols = symbols_open();
    put_headline(message, found);
    verdict_put_cause(&report);
    put_chain(&report);
    advice_put(&report);
    message_line(message, "  %s",
                 found->aborts                   ? "Aborting, as --on-hang asks."
                 : options.on_hang == HANG_ABORT ? "Not aborting, since the program may yet go on."
                 : found->last                   ? "This is the last hang report."
                 : found->tightens ? "From now on, only much longer waits are reported."
                                   : "--hang-after=0 turns this report off.");
    symbols_close(report.symbols);
    message_send(message);
}

void hang_print_withdrawal(const char *call, pid_t thread, uint64_t waited_ms)
{
    KEEP_ERRNO;
    struct message message;
    if (options.log < LOG_WARN || !message_begin(&message, "resumed"))
        return;
    message_text(&message, "no hang after all: the wait of thread %d in %s ended after ", thread,
                 call);
    put_duration(&message, waited_ms);
    message_number(&message, "thread", (uint64_t)thread);
    message_string(&message, "call", call);
    message_send(&message);
}
