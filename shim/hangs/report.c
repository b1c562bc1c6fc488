/* Words what has stalled or failed, and the chain of things that it waits for. */
#include "hangs/report.h"

#include <inttypes.h>

/* This avoids %f, which follows the program's locale. */
static void put_duration(struct message *message, uint64_t ms)
{
    if (ms < 10000 && ms % 1000 >= 100)
        message_text(message, "%" PRIu64 ".%" PRIu64 " s", ms / 1000, ms % 1000 / 100);
    else
        message_text(message, "%" PRIu64 " %s", ms < 1000 ? ms : ms / 1000, ms < 1000 ? "ms" : "s");
    message_number(message, "waited_ms", ms);
}

static void put_call(struct message *message, const struct diagnosis *found)
{
    const struct stall *stall = &found->stall;
    enum call_kind kind = stall->call.call->kind;
    bool on_event = kind == KIND_QUERY || kind == KIND_EVENT_WAIT || stall->kind >= STALL_PENDING;
    const char *object = stall->call.call == &api_rows[API_clGetCommandBufferInfoKHR]
                             ? "a command buffer of "
                         : on_event ? "an event of "
                                    : "";
    message_text(message, "%s", stall->call.call->name);
    if (found->queue)
        message_text(message, "(%squeue %u)", object, found->queue);
}

static void put_call_fields(struct message *message, const struct diagnosis *found)
{
    message_number(message, "thread", (uint64_t)found->stall.thread);
    message_string(message, "call", found->stall.call.call->name);
    if (found->queue)
        message_number(message, "queue", found->queue);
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
    put_call_fields(message, found);
}

static void put_sizes(struct message *message, const char *before, const char *key,
                      const size_t sizes[3])
{
    if (!sizes[0])
        return;
    message_text(message, "%s%s ", before, key);
    message_open(message, key, '[');
    for (unsigned i = 0; i < 3 && sizes[i]; i++) {
        message_text(message, "%s%zu", i ? "x" : "", sizes[i]);
        message_number(message, NULL, sizes[i]);
    }
    message_close(message, ']');
}

static void put_count(struct message *message, const struct diagnosis *found,
                      const struct step *step)
{
    if (step->launches > 1)
        message_text(message, ", %s%" PRIu64 " times", found->launches_left_out ? "at least " : "",
                     step->launches);
    if (step->launches)
        message_number(message, "launches", step->launches);
}

static void put_command(struct message *message, const struct diagnosis *found,
                        const struct step *step)
{
    const char *kernel = step->kernel.name;
    message_text(message, *kernel ? "kernel \"%s\" on queue %u" : "%s on queue %u",
                 *kernel ? kernel : step->command.call->name, step->queue);
    message_number(message, "queue", step->queue);
    if (step->may_differ) {
        put_count(message, found, step);
        message_boolean(message, "may_differ", true);
    }
    put_sizes(message, step->may_differ ? ", first with " : ", ", "global", step->global);
    put_sizes(message, ", ", "local", step->local);
    if (!step->may_differ)
        put_count(message, found, step);
    message_text(message, step->may_differ && !step->global[0] ? ", first" : ",");
}

static void put_step(struct writer *writer, const struct diagnosis *found, const struct step *step)
{
    struct message *message = &writer->message;
    message_open(message, NULL, '{');
    message_string(message, "call", step->command.call->name);
    message_string(message, "kernel", *step->kernel.name ? step->kernel.name : NULL);
    message_line(message, "    %s for ",
                 found->stall.error        ? "waited"
                 : found->chain_is_a_guess ? "may wait"
                                           : "waits");
    if (step->user_event) {
        message_text(message, "user event %u, created", step->user_event);
        message_number(message, "user_event", step->user_event);
    } else if (step->queue) {
        put_command(message, found, step);
    } else {
        message_text(message, "a callback that was given it, set");
    }
    message_text(message, " at ");
    writer_put_site(writer, "site", step->command.site);
    char path[PATH_MAX];
    if (saved_source_path(path, &step->kernel.saved))
        message_string(message, "source", path);
    message_close(message, '}');
}

static void put_steps(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    message_open(message, "chain", '[');
    for (unsigned i = 0; i < found->step_count; i++) {
        if (i == HANG_STEPS - 1 && found->steps_left_out)
            message_line(message, "    ... and %u more, the last of which", found->steps_left_out);
        put_step(writer, found, &found->steps[i]);
    }
    message_close(message, ']');
    message_open(message, "kernels", '[');
    for (unsigned i = 0; i < found->kernel_count; i++)
        put_step(writer, found, &found->kernels[i]);
    message_close(message, ']');
    if (found->launches_left_out)
        message_line(message,
                     "    ... and for %" PRIu64 " more launches, of these kernels or others",
                     found->launches_left_out);
    if (found->launches) {
        message_number(message, "launches", found->launches);
        message_number(message, "launches_left_out", found->launches_left_out);
    }
}

static void put_chain(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    message_line(message, "  ");
    put_call(message, found);
    message_text(message, " at ");
    if (found->stall.call.site || !found->stall.inserted_flush)
        writer_put_site(writer, "site", found->stall.call.site);
    else
        message_text(message, "the library's own thread");
    put_steps(writer, found);
}

static void put_waiter(struct writer *writer, const struct waiter *waiter, unsigned alike)
{
    struct message *message = &writer->message;
    message_open(message, NULL, '{');
    message_number(message, "thread", (uint64_t)waiter->thread);
    message_number(message, "threads", alike);
    message_string(message, "call", waiter->call.call->name);
    message_line(message, "    thread %d", waiter->thread);
    if (alike > 1)
        message_text(message, " and %u more", alike - 1);
    message_text(message, " in %s at ", waiter->call.call->name);
    writer_put_site(writer, "site", waiter->call.site);
    message_close(message, '}');
}

/* Threads that are at the same site share a line. */
static void put_other_waiters(struct writer *writer, struct other_waiters *others)
{
    struct message *message = &writer->message;
    struct waiter *first = others->first;
    struct waiter *end =
        first + (others->count < OTHER_WAITERS_KEPT ? others->count : OTHER_WAITERS_KEPT);
    if (!others->count)
        return;
    for (struct waiter *waiter = first; waiter < end; waiter++)
        waiter->call.site = writer_unwind(writer, waiter->call.site, &waiter->anchor);
    message_line(message, "  %u more %s for the same cause%s:", others->count,
                 others->count == 1 ? "thread waits" : "threads wait",
                 others->count > OTHER_WAITERS_KEPT ? ", among them" : "");
    message_number(message, "other_threads", others->count);
    message_open(message, "other_waits", '[');
    for (const struct waiter *waiter = first; waiter < end; waiter++) {
        unsigned earlier = 0, alike = 0;
        for (const struct waiter *other = first; other < end; other++) {
            bool same = other->call.site == waiter->call.site;
            alike += same;
            earlier += same && other < waiter;
        }
        if (!earlier)
            put_waiter(writer, waiter, alike);
    }
    message_close(message, ']');
}

void hang_print(struct writer *writer, const struct diagnosis *found, struct other_waiters *others,
                const char *last_line)
{
    struct message *message = &writer->message;
    if (!message_begin(message, "hang"))
        return;
    put_headline(message, found);
    verdict_put_cause(writer, found);
    put_chain(writer, found);
    put_other_waiters(writer, others);
    message_line(message, "%s", "");
    advice_put(writer, found);
    writer_put_remedy(writer);
    message_line(message, "  %s", last_line);
    hang_send(message);
}

void hang_print_slow(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    if (!message_begin(message, "slow"))
        return;
    put_headline(message, found);
    message_text(message, ", while other work goes on completing");
    put_chain(writer, found);
    writer_put_remedy(writer);
    message_send(message);
}

/* The errors that a wait gives when a command or the device has failed. */
static const char *error_name(cl_int error)
{
#define NAME(constant)                                                                             \
    case constant:                                                                                 \
        return " (" #constant ")"
    switch (error) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_CONTEXT);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_EVENT_WAIT_LIST);
        NAME(CL_INVALID_EVENT);
        NAME(CL_INVALID_OPERATION);
    default:
        return "";
    }
}

void hang_put_failure(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    const struct stall *stall = &found->stall;
    message_text(message, "on thread %d, %s", stall->thread,
                 is_serial_launch(found) ? "the wait after " : "");
    put_call(message, found);
    message_text(message, " failed with error %d%s", stall->error, error_name(stall->error));
    message_signed_number(message, "error", stall->error);
    put_call_fields(message, found);
    put_chain(writer, found);
    if (found->verdict == HANG_FAILED_EVENT) {
        message_line(message, "    That user event was given the status %d at ", found->status);
        message_signed_number(message, "status", found->status);
        writer_put_site(writer, "failed_at", found->failed_at);
    }
}

void hang_print_failure(struct writer *writer, const struct diagnosis *found)
{
    if (!message_begin(&writer->message, "failed"))
        return;
    hang_put_failure(writer, found);
    advice_put_for_failure(&writer->message, found);
    writer_put_remedy(writer);
    hang_send(&writer->message);
}

void hang_print_withdrawal(const char *call, pid_t thread, uint64_t waited_ms)
{
    struct message message;
    if (!message_begin(&message, "resumed"))
        return;
    message_text(&message, "no hang after all: the wait of thread %d in %s ended after ", thread,
                 call);
    put_duration(&message, waited_ms);
    message_number(&message, "thread", (uint64_t)thread);
    message_string(&message, "call", call);
    hang_send(&message);
}
