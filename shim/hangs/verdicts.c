/* Words each verdict: its cause, and what to do about it. */
#include <inttypes.h>

#include "hangs/report.h"

bool saved_source_path(char path[PATH_MAX], const struct saved *saved)
{
    if (saved->kind != SAVED_SOURCE && saved->kind != SAVED_IN_PARTS)
        return false;
    snprintf(path, PATH_MAX, saved->kind == SAVED_SOURCE ? "%s/" SAVED_ID ".cl" : "%s",
             options.kernel_dir, (unsigned long long)saved->id);
    return true;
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
        char path[PATH_MAX];
        if (saved_source_path(path, &kernel->saved)) {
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

static const char *const ids[] = {
    [HANG_UNKNOWN] = "unknown",
    [HANG_UNFLUSHED] = "unflushed-queue",
    [HANG_USER_EVENT_UNSET] = "user-event-unset",
    [HANG_USER_EVENT_RELEASED] = "user-event-released",
    [HANG_CYCLE] = "cycle",
    [HANG_FRESH_MARKERS] = "fresh-markers",
    [HANG_ALL_FLUSHED] = "all-flushed",
    [HANG_FAILED_EVENT] = "failed-event",
    [HANG_ENDED_EVENT] = "ended-event",
    [HANG_FORKED] = "forked",
    [HANG_CALLBACK_RUNNING] = "callback-running",
    [HANG_BLOCKS_IN_CALLBACK] = "blocks-in-callback",
    [HANG_IN_CALL] = "in-call",
    [HANG_BACKLOG] = "backlog",
};

#define NO_FLUSH " No flush can help."

static void put_failure(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    message_open(message, "status", '-');
    message_number(message, NULL, (uint64_t) - (int64_t)found->status);
    if (!found->culprit) {
        message_text(message, "the event has failed with status %d, and will never be complete.",
                     found->status);
        return;
    }
    message_text(message, "user event %u has failed with status %d, set at ", found->culprit,
                 found->status);
    report_put_site(report, "failed_at", found->failed_at);
}

static void put_callback(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    const struct api_row *call = found->callback.call;
    message_open(message, "callback", '{');
    message_number(message, "thread", (uint64_t)found->callback.thread);
    message_string(message, "call", call ? call->name : NULL);
    if (found->verdict == HANG_BLOCKS_IN_CALLBACK && call)
        message_text(message, "a callback on thread %d is blocked in %s.", found->callback.thread,
                     call->name);
    else
        message_text(message, "a callback on thread %d has not returned.", found->callback.thread);
    message_text(message, " It was set at ");
    report_put_site(report, "site", found->callback.site);
    message_close(message, '}');
}

void verdict_put_cause(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    unsigned id = found->culprit;
    /* Only a mode that has tried its flushes and workarounds knows that they do not help. */
    const char *no_flush = options.inserts ? NO_FLUSH : "";
    message_string(message, "verdict", ids[found->verdict]);
    message_line(message, "  Cause: ");
    switch (found->verdict) {
    case HANG_UNFLUSHED:
        message_text(message, "queue %u has not been flushed%s.", id,
                     found->only_may ? ", and may hold work that this needs" : "");
        break;
    case HANG_USER_EVENT_UNSET:
        message_text(message, "user event %u has not been set.%s", id, no_flush);
        break;
    case HANG_USER_EVENT_RELEASED:
        message_text(message, "user event %u was released without being set." NO_FLUSH, id);
        break;
    case HANG_CYCLE:
        message_text(message,
                     "a cycle: the callback that was given user event %u waits behind it." NO_FLUSH,
                     id);
        break;
    case HANG_FRESH_MARKERS:
        message_text(message, "the loop polls a fresh marker each time.%s", no_flush);
        break;
    case HANG_ALL_FLUSHED:
        message_text(message, "everything is flushed, so a kernel is stuck or slow.%s", no_flush);
        break;
    case HANG_FAILED_EVENT:
        put_failure(report);
        break;
    case HANG_ENDED_EVENT:
        message_text(message, "the event was complete when the loop began, and the thread does "
                              "nothing else in OpenCL.");
        break;
    case HANG_FORKED:
        message_text(message, "this process was forked after OpenCL was in use, and no command has "
                              "been seen to end since.");
        break;
    case HANG_CALLBACK_RUNNING:
    case HANG_BLOCKS_IN_CALLBACK:
        put_callback(report);
        break;
    case HANG_IN_CALL:
        message_text(message,
                     "the call has not returned from the driver, and the records show no reason.");
        break;
    case HANG_BACKLOG:
        message_text(message,
                     "%" PRIu64
                     " launches have not been seen to end, so the device may only be busy.",
                     found->launches);
        break;
    case HANG_UNKNOWN:
        message_text(message, "unknown. %s",
                     found->incomplete
                         ? "The library's records of this wait are incomplete."
                         : "All that the library saw is flushed, and no kernel is outstanding.");
    }
    message_line(message, "%s", "");
}

static const char *plain_advice(const struct diagnosis *found)
{
    switch (found->verdict) {
    case HANG_USER_EVENT_UNSET:
        return "Look for a path that skips clSetUserEventStatus.";
    case HANG_USER_EVENT_RELEASED:
        return "Call clSetUserEventStatus before the last clReleaseEvent.";
    case HANG_CYCLE:
        return "Set the user event from something that does not wait for it.";
    case HANG_FRESH_MARKERS:
        return "A new marker is never complete yet. Keep one, and poll that.";
    case HANG_FAILED_EVENT:
        return found->stall.kind == STALL_POLL
                   ? "A failed command never becomes CL_COMPLETE. End the loop at a negative "
                     "status too."
                   : "Some drivers never end, or call back for, a command behind a failed event. "
                     "Do not wait for one.";
    case HANG_ENDED_EVENT:
        return "Look at what else the loop waits for, and whether it tests the right event and "
               "status.";
    case HANG_FORKED:
        return "A driver's threads do not survive fork. Start the child by spawn or exec, or fork "
               "before the first OpenCL call.";
    case HANG_CALLBACK_RUNNING:
        return "The driver may do nothing more until it does. Look for a lock that it needs and a "
               "waiting thread holds.";
    case HANG_BLOCKS_IN_CALLBACK:
        return "OpenCL does not allow a callback to block. Leave that call to another thread.";
    case HANG_IN_CALL:
        return found->stall.inserted_flush ? "This driver's clFlush waits. --mode=check shows "
                                             "whether the program hangs without it."
               : found->stall.call.call->kind == KIND_BUILD
                   ? "The compiler may only be slow. If not, build the source with fewer "
                     "optimisations, or on another driver."
                   : "The driver may only be slow. If not, a debugger's backtrace of this thread "
                     "is what its makers need.";
    case HANG_BACKLOG:
        return "If it is, wait now and then so that less is queued, or raise --hang-after. If not, "
               "suspect the first kernel.";
    case HANG_UNKNOWN:
        return "It may wait for a slow transfer, another API or a fault in the driver.";
    default:
        return NULL;
    }
}

static void put_flush_advice(struct message *message, const struct diagnosis *found)
{
    if (found->only_may)
        message_line(message,
                     "  No event links the two, but kernels and the host can also meet through "
                     "memory. Try clFlush(queue %u) first. %s",
                     found->culprit,
                     options.inserts ? "--mode=eager does so." : "--mode=fix does so.");
    else
        message_line(message, "  Add clFlush(queue %u) after the last of these commands. %s",
                     found->culprit,
                     options.inserts ? "The library could not." : "--mode=fix does so.");
}

void verdict_put_advice(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    enum verdict verdict = found->verdict;
    if (found->out_of_order) {
        message_line(message,
                     "  Queue %u is out-of-order, but the driver may be running it in order, so "
                     "that a command waits for all before it.",
                     found->out_of_order);
        message_number(message, "out_of_order", found->out_of_order);
    }
    if (verdict == HANG_UNFLUSHED)
        put_flush_advice(message, found);
    else if (verdict == HANG_ALL_FLUSHED)
        put_kernel_advice(message, found);
    else
        message_line(message, "  %s", plain_advice(found));
    if (verdict == HANG_USER_EVENT_UNSET && found->callback_behind) {
        message_line(message,
                     "  It is a cycle if that is left to the callback, which waits too, set at ");
        report_put_site(report, "callback_behind", found->callback_behind);
    }
    if (!options.inserts && (verdict == HANG_ALL_FLUSHED || verdict == HANG_UNKNOWN ||
                             verdict == HANG_USER_EVENT_UNSET))
        message_line(message,
                     "  Try --mode=fix too, which also works round the faults of some drivers.");
}
