/* Words what to do about each verdict. */
#include <inttypes.h>
#include <stdarg.h>

#include "hangs/report.h"

#pragma GCC diagnostic error "-Wswitch"
#pragma GCC diagnostic error "-Wswitch-enum"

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

/* Quotes the path for a shell, if it needs that. */
static void put_quoted(struct message *message, const char *path)
{
    bool plain =
        !path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-")];
    message_text(message, "%s", plain ? "" : "'");
    for (const char *quote; (quote = strchr(path, '\'')); path = quote + 1)
        message_text(message, "%.*s'\\''", (int)(quote - path), path);
    message_text(message, "%s%s", path, plain ? "" : "'");
}

/* The arguments are left out, because they may hold secrets and a log is often passed around. */
static void put_how_to_tell_which(struct message *message, const struct diagnosis *found)
{
    if (options.mode == MODE_SERIAL) {
        put_paragraph(message,
                      "The library cannot tell which of these %" PRIu64 " launches it is. Serial "
                      "mode does not wait for one that is behind a user event or in a callback, "
                      "and other threads go on launching.",
                      found->launches);
        return;
    }
    put_paragraph(message,
                  "The library cannot tell which of these %" PRIu64 " launches it is, and some may "
                  "have ended. To find out, wait after each:",
                  found->launches);
    message_line(message, "    clautoflush --mode=serial --kernel-dir=");
    put_quoted(message, options.kernel_dir ? options.kernel_dir : "kernels");
    message_text(message, " ");
    put_quoted(message, program_invocation_name);
    message_text(message, " ...");
}

static void put_how_to_check(struct message *message, const struct diagnosis *found)
{
    if (!options.kernel_dir) {
        bool has_command = found->launches > 1 && options.mode != MODE_SERIAL;
        put_paragraph(message, "To check for both, %s:",
                      has_command
                          ? "follow that run with"
                          : "run again with --kernel-dir=DIR (CLAUTOFLUSH_KERNEL_DIR), and then");
        message_line(message, "    clautoflush-lint %s", has_command ? "kernels" : "DIR");
        return;
    }
    const struct kernel_info *first = &found->kernels[0].kernel, *unsaved = NULL;
    bool is_one_kernel = true, has_source = false;
    char path[PATH_MAX];
    for (const struct step *step = found->kernels; step < found->kernels + found->kernel_count;
         step++) {
        is_one_kernel &= step->tag == found->kernels[0].tag;
        if (saved_source_path(path, &step->kernel.saved))
            has_source = true;
        else if (!unsaved)
            unsaved = &step->kernel;
    }
    if (has_source && is_one_kernel)
        message_line(message, "  To check \"%s\": clautoflush-lint ", first->name);
    else if (has_source)
        message_line(message, "  To check them all: clautoflush-lint ");
    if (has_source)
        put_quoted(message, is_one_kernel ? path : options.kernel_dir);
    if (unsaved)
        message_line(
            message, "  \"%s\" %s", unsaved->name,
            unsaved->saved.kind == NOT_SAVED
                ? "could not be saved for clautoflush-lint."
                : "was built without source. If that is a cached binary, clear the cache.");
}

#define SYSTEM_LOG "If the GPU was reset, the system's log says so: see journalctl -k, or dmesg."

static void put_kernel_advice(struct message *message, const struct diagnosis *found)
{
    if (found->verdict == HANG_BACKLOG)
        put_paragraph(message, "If it is busy, wait now and then so that less is queued, or raise "
                               "--hang-after.");
    if (found->launches > 1)
        put_how_to_tell_which(message, found);
    put_paragraph(message,
                  "%sA slow kernel looks the same. If one is stuck, look for a barrier that only "
                  "some work-items reach, or for work-items that spin on each other.",
                  found->launches > 1 ? "" : "It waits for no other launch. ");
    put_how_to_check(message, found);
    if (is_serial_launch(found))
        put_paragraph(message, "Serial mode itself stops a kernel that waits for a later launch, "
                               "or for this thread.");
    put_paragraph(message, SYSTEM_LOG);
}

void advice_put_for_failure(struct message *message, const struct diagnosis *found)
{
    if (found->verdict == HANG_FAILED_EVENT || !found->launches)
        return;
    if (found->launches > 1)
        put_how_to_tell_which(message, found);
    put_paragraph(message, SYSTEM_LOG);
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
    if (is_serial_launch(found))
        return "Some drivers compile or run the kernel inside this call, so it may be stuck or "
               "slow.";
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
static void put_gate_leads(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    if (found->stall.kind == STALL_CALL)
        put_paragraph(message, "This call need not wait, but on some drivers it does. If the same "
                               "thread was to set the user event later, set it before this call.");
    if (found->callback_behind) {
        message_line(message,
                     "  It is a cycle if that is left to the callback, which waits too, set at ");
        writer_put_site(writer, "callback_behind", found->callback_behind);
    }
    if (found->callback_pending) {
        message_line(message, "  It may be left to a callback that has yet to finish, set at ");
        writer_put_site(writer, "callback_pending", found->callback_pending);
    }
    if (found->other_queue)
        put_paragraph(message,
                      "Queue %u has not been flushed. If the program sets the user event only once "
                      "that work has run, add clFlush(queue %u).",
                      found->other_queue, found->other_queue);
}

static void put_advice(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    switch (found->verdict) {
    case HANG_UNFLUSHED:
        put_flush_advice(message, found);
        break;
    case HANG_ALL_FLUSHED:
    case HANG_BACKLOG:
        put_kernel_advice(message, found);
        break;
    case HANG_USER_EVENT_UNSET:
        put_paragraph(message, "Look for a path that skips clSetUserEventStatus.");
        put_gate_leads(writer, found);
        break;
    case HANG_USER_EVENT_RELEASED:
        put_paragraph(message, "Call clSetUserEventStatus before the last clReleaseEvent.");
        break;
    case HANG_CYCLE:
        put_paragraph(message, "Set the user event from something that does not wait for it.");
        break;
    case HANG_FRESH_MARKERS:
        put_paragraph(message, "A new marker is never complete yet. Keep one, and poll that.");
        break;
    case HANG_FAILED_EVENT:
        put_paragraph(
            message, "%s",
            found->stall.kind == STALL_POLL
                ? "A failed command never becomes CL_COMPLETE. End the loop at a negative "
                  "status too."
                : "Some drivers never end, or call back for, a command behind a failed event. "
                  "Do not wait for one.");
        break;
    case HANG_ENDED_EVENT:
        put_paragraph(message,
                      "Look at what else the loop waits for, and whether it tests the right "
                      "event and status.");
        break;
    case HANG_FORKED:
        put_paragraph(message,
                      "A driver's threads do not survive fork. Start the child by spawn or "
                      "exec, or fork before the first OpenCL call.");
        break;
    case HANG_CALLBACK_RUNNING:
        put_paragraph(message,
                      "The driver may do nothing more until it does. Look for a lock that it "
                      "needs and a waiting thread holds.");
        break;
    case HANG_BLOCKS_IN_CALLBACK:
        put_paragraph(
            message,
            "OpenCL does not allow a callback to block. Leave that call to another thread.");
        break;
    case HANG_IN_CALL:
        put_paragraph(message, "%s", call_advice(found));
        break;
    case HANG_UNKNOWN:
        put_paragraph(message, "%s", unknown_advice(found));
        break;
    }
}

void advice_put(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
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

    put_advice(writer, found);
    if (found->busy_queue && (verdict == HANG_ALL_FLUSHED || verdict == HANG_UNKNOWN)) {
        put_paragraph(message,
                      "Queue %u has launches that have not been seen to end, too. One of those may "
                      "be keeping the device busy%s.",
                      found->busy_queue,
                      options.mode == MODE_SERIAL ? "" : ", which --mode=serial would show");
        message_number(message, "busy_queue", found->busy_queue);
    }
    if (!options.inserts && (verdict == HANG_ALL_FLUSHED || verdict == HANG_UNKNOWN ||
                             verdict == HANG_USER_EVENT_UNSET))
        put_paragraph(message,
                      "Try --mode=fix too, which also works round the faults of some drivers.");
}
