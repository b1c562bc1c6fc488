/* Words what to do about each verdict. */
#include <stdarg.h>

#include "hangs/report.h"

#define COLUMNS 96 /* after the indent */

/* Begins a line, and breaks it between words. */
PRINTF(2) static void put_paragraph(struct message *message, const char *format, ...)
{
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const char *line = text;
    for (const char *end; strlen(line) > COLUMNS && (end = memrchr(line, ' ', COLUMNS + 1));
         line = end + 1)
        message_line(message, "  %.*s", (int)(end - line), line);
    message_line(message, "  %s", line);
}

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
    put_paragraph(message,
                  "%s If one is stuck, look for a barrier that only some work-items reach, or for "
                  "work-items that spin on each other.",
                  found->verdict == HANG_BACKLOG
                      ? "If it is busy, wait now and then so that less is queued, or raise "
                        "--hang-after. The first kernels here may have ended."
                      : "A slow kernel looks the same, and the earlier ones here may have ended.");
    if (!options.kernel_dir) {
        put_paragraph(message, "To check for both, run again with --kernel-dir=DIR "
                               "(CLAUTOFLUSH_KERNEL_DIR), and then:");
        message_line(message, "    clautoflush-lint DIR");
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

static const char *call_advice(const struct diagnosis *found)
{
    if (found->stall.inserted_flush)
        return "This driver's clFlush waits. --mode=check shows whether the program hangs without "
               "it.";
    if (found->stall.call.call->kind == KIND_BUILD)
        return "The compiler may only be slow. If not, build the source with fewer optimisations, "
               "or on another driver.";
    if (found->stall.call.call == &api_rows[API_clSetUserEventStatus])
        return "Some drivers run the commands that waited for the event inside this call. If none "
               "of those is stuck or slow, the fault is the driver's.";
    if (found->step_count || found->kernel_count)
        return "Some drivers wait in this call for earlier commands. Call clFinish before it, to "
               "see whether one of those is stuck.";
    return "The driver may only be slow. If not, a debugger's backtrace of this thread is what its "
           "makers need.";
}

static const char *unknown_advice(const struct diagnosis *found)
{
    if (found->callback_is_due)
        return "That is a fault in the driver. Wait for the event on a thread of your own instead.";
    if (found->opaque)
        return "Check that the native kernel returns, or that the semaphore or pipe is served from "
               "its other side. If so, suspect any kernel here.";
    return "It may wait for a slow transfer, another API or a fault in the driver.";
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
        return call_advice(found);
    default:
        return unknown_advice(found);
    }
}

static void put_flush_advice(struct message *message, const struct diagnosis *found)
{
    if (found->other_queue)
        put_paragraph(message,
                      "No event links the two, but kernels and the host can also meet through "
                      "memory. Try clFlush(queue %u) first. --mode=%s does so.",
                      found->other_queue, options.inserts ? "eager" : "fix");
    else
        put_paragraph(message, "Add clFlush(queue %u) after the last of these commands. %s",
                      found->culprit,
                      options.inserts ? "The library could not." : "--mode=fix does so.");
}

/* What may be keeping the program from setting the user event. */
static void put_gate_leads(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    if (found->stall.kind == STALL_CALL)
        put_paragraph(message, "This call need not wait, but on some drivers it does. If the same "
                               "thread was to set the user event later, set it before this call.");
    if (found->callback_behind) {
        message_line(message,
                     "  It is a cycle if that is left to the callback, which waits too, set at ");
        report_put_site(report, "callback_behind", found->callback_behind);
    }
    if (found->callback_pending) {
        message_line(message, "  It may be left to a callback that has yet to finish, set at ");
        report_put_site(report, "callback_pending", found->callback_pending);
    }
    if (found->other_queue)
        put_paragraph(message,
                      "Queue %u has not been flushed. If the program sets the user event only once "
                      "that work has run, add clFlush(queue %u).",
                      found->other_queue, found->other_queue);
}

void advice_put(struct report *report)
{
    struct message *message = &report->message;
    const struct diagnosis *found = report->found;
    enum verdict verdict = found->verdict;
    if (found->out_of_order) {
        put_paragraph(message,
                      "Queue %u is out-of-order, but the driver may be running it in order, so "
                      "that a command waits for all before it.",
                      found->out_of_order);
        message_number(message, "out_of_order", found->out_of_order);
    }
    if (found->other_queue)
        message_number(message, "unflushed_queue", found->other_queue);
    if (polls_times(found) && (verdict == HANG_ALL_FLUSHED || verdict == HANG_UNKNOWN))
        put_paragraph(message, "A queue that was created without CL_QUEUE_PROFILING_ENABLE never "
                               "has any times. Check that first.");

    if (verdict == HANG_UNFLUSHED)
        put_flush_advice(message, found);
    else if (verdict == HANG_ALL_FLUSHED || verdict == HANG_BACKLOG)
        put_kernel_advice(message, found);
    else
        put_paragraph(message, "%s", plain_advice(found));
    if (verdict == HANG_USER_EVENT_UNSET)
        put_gate_leads(report);
    if (!options.inserts && (verdict == HANG_ALL_FLUSHED || verdict == HANG_UNKNOWN ||
                             verdict == HANG_USER_EVENT_UNSET))
        put_paragraph(message,
                      "Try --mode=fix too, which also works round the faults of some drivers.");
}
