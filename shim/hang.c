/* Words a hang report: the verdict, the chain that leads to it, and what to do. */
#include "hang.h"

#include <inttypes.h>
#include <limits.h>

static const char *const verdict_ids[] = {
    [HANG_UNKNOWN] = "unknown",
    [HANG_UNFLUSHED] = "unflushed-queue",
    [HANG_USER_EVENT_UNSET] = "user-event-unset",
    [HANG_USER_EVENT_RELEASED] = "user-event-released",
    [HANG_CYCLE] = "cycle",
    [HANG_FRESH_MARKERS] = "fresh-markers",
    [HANG_ALL_FLUSHED] = "all-flushed",
};

struct report {
    struct message message;
    struct symbols *symbols;
    const struct diagnosis *found;
};

/* Not %f, which follows the program's locale. */
static void put_duration(struct message *message, uint64_t ms)
{
    if (ms < 10000 && ms % 1000 >= 100)
        message_text(message, "%" PRIu64 ".%" PRIu64 " s", ms / 1000, ms % 1000 / 100);
    else
        message_text(message, "%" PRIu64 " %s", ms < 1000 ? ms : ms / 1000, ms < 1000 ? "ms" : "s");
    message_number(message, "waited_ms", ms);
}

static void put_site(struct report *report, const char *key, call_site site)
{
    struct place place;
    site_resolve(report->symbols, site, &place);
    place_text(&report->message, &place);
    place_json(&report->message, key, &place);
}

static void put_call(struct message *message, const struct diagnosis *found)
{
    message_text(message, "%s", found->stall.call.call);
    if (found->queue)
        message_text(message, "(%squeue %u)",
                     strstr(found->stall.call.call, "Event") ? "an event of " : "", found->queue);
}

static void put_cause(struct message *message, const struct diagnosis *found)
{
    unsigned id = found->culprit;
    message_string(message, "verdict", verdict_ids[found->verdict]);
    message_line(message, "  Cause: ");
    switch (found->verdict) {
    case HANG_UNFLUSHED:
        message_text(message, "queue %u has not been flushed.", id);
        break;
    case HANG_USER_EVENT_UNSET:
        message_text(message, "user event %u has not been set. No flush can help.", id);
        break;
    case HANG_USER_EVENT_RELEASED:
        message_text(message, "user event %u was released without being set. No flush can help.",
                     id);
        break;
    case HANG_CYCLE:
        message_text(message,
                     "a cycle: the callback that was given user event %u waits behind it. No flush "
                     "can help.",
                     id);
        break;
    case HANG_FRESH_MARKERS:
        message_text(message, "the loop polls a fresh marker each time. No flush can help.");
        break;
    case HANG_ALL_FLUSHED:
        message_text(message,
                     "everything is flushed, so a kernel is stuck or slow. No flush can help.");
        break;
    case HANG_UNKNOWN:
        message_text(message, "unknown. %s",
                     found->incomplete
                         ? "The library's records of this wait are incomplete."
                         : "All that the library saw is flushed, and no kernel is outstanding.");
    }
    message_line(message, "%s", "");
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

static void saved_path(char path[PATH_MAX], const struct saved *saved)
{
    snprintf(path, PATH_MAX, saved->kind == SAVED_SOURCE ? "%s/" SAVED_ID ".cl" : "%s",
             options.kernel_dir, (unsigned long long)saved->id);
}

static bool has_source(const struct saved *saved)
{
    return saved->kind == SAVED_SOURCE || saved->kind == SAVED_IN_PARTS;
}

static void put_step(struct report *report, const struct step *step)
{
    struct message *message = &report->message;
    const char *kernel = *step->kernel.name ? step->kernel.name : NULL;
    message_open(message, NULL, '{');
    message_string(message, "call", step->command.call);
    message_string(message, "kernel", kernel);
    message_line(message, "    waits for ");
    if (step->user_event) {
        message_text(message, "user event %u, created", step->user_event);
        message_number(message, "user_event", step->user_event);
    } else if (!step->queue) {
        message_text(message, "a callback that was given it, set");
    } else {
        message_text(message, kernel ? "kernel \"%s\" on queue %u" : "%s on queue %u",
                     kernel ? kernel : step->command.call, step->queue);
        message_number(message, "queue", step->queue);
        put_sizes(message, "global", step->global);
        put_sizes(message, "local", step->local);
        if (step->launches > 1)
            message_text(message, ", %u times", step->launches);
        if (step->launches)
            message_number(message, "launches", step->launches);
        message_text(message, ",");
    }
    message_text(message, " at ");
    put_site(report, "site", step->command.site);
    if (has_source(&step->kernel.saved)) {
        char path[PATH_MAX];
        saved_path(path, &step->kernel.saved);
        message_string(message, "source", path);
    }
    message_close(message, '}');
}

static void put_chain(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    message_line(message, "  ");
    put_call(message, found);
    message_text(message, " at ");
    put_site(report, "site", found->stall.call.site);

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
    if (found->more_kernels)
        message_line(message, "    ... and perhaps for others, which were not kept");
    message_line(message, "%s", "");
}

/* As a shell would want it. */
static void put_quoted(struct message *message, const char *path)
{
    bool plain =
        !path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-")];
    message_text(message, "%s", plain ? "" : "'");
    for (const char *quote; (quote = strchr(path, '\'')); path = quote + 1)
        message_text(message, "%.*s'\\''", (int)(quote - path), path);
    message_text(message, "%s%s", path, plain ? "" : "'");
}

static void put_kernel_advice(struct message *message, const struct diagnosis *found)
{
    message_line(
        message,
        "  A slow kernel looks the same, and the earlier ones here may have ended. If one is");
    message_line(
        message,
        "  stuck, look for a barrier that only some work-items reach, or for work-items that");
    message_line(message, "  spin on each other.");
    if (!options.kernel_dir) {
        message_text(message, " To check for both, run again with --kernel-dir=DIR");
        message_line(message, "  (CLAUTOFLUSH_KERNEL_DIR), and then: clautoflush-lint DIR");
        return;
    }
    for (unsigned i = 0; i < found->kernel_count; i++) {
        const struct kernel_info *kernel = &found->kernels[i].kernel;
        bool said = false;
        for (unsigned j = 0; j < i; j++)
            said |= found->kernels[j].kernel.saved.id == kernel->saved.id;
        if (said)
            continue;
        if (has_source(&kernel->saved)) {
            char path[PATH_MAX];
            saved_path(path, &kernel->saved);
            message_line(message, "  To check \"%s\": clautoflush-lint ", kernel->name);
            put_quoted(message, path);
        } else {
            message_line(
                message, "  \"%s\" %s", kernel->name,
                kernel->saved.kind == NOT_SAVED
                    ? "could not be saved for clautoflush-lint."
                    : "was built without source. If that is a cached binary, clear the cache.");
        }
    }
}

static void put_advice(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    switch (found->verdict) {
    case HANG_UNFLUSHED:
        message_line(message, "  Add clFlush(queue %u) after the last of these commands. %s",
                     found->culprit,
                     options.inserts ? "The library could not." : "--mode=fix does so.");
        break;
    case HANG_USER_EVENT_UNSET:
        message_line(message, "  Look for a path that skips clSetUserEventStatus.");
        if (found->callback_behind) {
            message_line(
                message,
                "  It is a cycle if that is left to the callback, which waits too, set at ");
            put_site(report, "callback_behind", found->callback_behind);
        }
        break;
    case HANG_USER_EVENT_RELEASED:
        message_line(message, "  Call clSetUserEventStatus before the last clReleaseEvent.");
        break;
    case HANG_CYCLE:
        message_line(message, "  Set the user event from something that does not wait for it.");
        break;
    case HANG_FRESH_MARKERS:
        message_line(message, "  A new marker is never complete yet. Keep one, and poll that.");
        break;
    case HANG_ALL_FLUSHED:
        put_kernel_advice(message, found);
        break;
    case HANG_UNKNOWN:
        message_line(message,
                     "  It may wait for a slow transfer, another API or a fault in the driver.");
    }
}

void hang_print(const struct diagnosis *found)
{
    const struct stall *stall = &found->stall;
    struct report report = {.found = found};
    struct message *message = &report.message;
    if (!message_begin(message, "hang"))
        return;
    report.symbols = symbols_open();
    message_text(message, "thread %d has been %s ", stall->thread, stall->polls ? "polling" : "in");
    put_call(message, found);
    message_text(message, " for ");
    put_duration(message, stall->waited_ms);
    message_number(message, "thread", (uint64_t)stall->thread);
    message_string(message, "call", stall->call.call);
    if (found->queue)
        message_number(message, "queue", found->queue);

    put_cause(message, found);
    put_chain(&report);
    put_advice(&report);
    message_line(message, "  %s",
                 options.on_hang == HANG_ABORT ? "Aborting, as --on-hang asks."
                 : stall->last                 ? "This is the last hang report."
                 : stall->last_free            ? "From now on, only much longer waits are reported."
                                               : "--hang-after=0 turns this report off.");
    symbols_close(report.symbols);
    message_send(message);
}

void hang_withdraw(const char *call, pid_t thread, uint64_t waited_ms)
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
