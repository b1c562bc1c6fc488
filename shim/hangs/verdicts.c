/* Words the cause that each verdict stands for. */
#include <inttypes.h>

#include "hangs/report.h"

#pragma GCC diagnostic error "-Wswitch"
#pragma GCC diagnostic error "-Wswitch-enum"

#define VERDICT_ID(name, id) [name] = id,
static const char *const ids[] = {VERDICTS(VERDICT_ID)};

#define NO_FLUSH " No flush can help."

static void put_failure(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    message_signed_number(message, "status", found->status);
    if (!found->culprit) {
        message_text(message, "the event has failed with status %d, and will never be complete.",
                     found->status);
        return;
    }
    message_text(message, "user event %u has failed with status %d, set at ", found->culprit,
                 found->status);
    writer_put_site(writer, "failed_at", found->failed_at);
}

static void put_callback(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    const struct api_row *call = found->callback.call;
    message_open(message, "callback", '{');
    message_number(message, "thread", (uint64_t)found->callback.thread);
    message_string(message, "call", call ? call->name : NULL);
    if (found->verdict == HANG_BLOCKS_IN_CALLBACK && call)
        message_text(message, "a callback on thread %d is blocked in %s.", found->callback.thread,
                     call->name);
    else
        message_text(message, "a callback on thread %d has not returned.", found->callback.thread);
    message_line(message, "  It was set at ");
    writer_put_site(writer, "site", found->callback.site);
    writer_put_callback(writer, &found->callback, "  ");
    message_close(message, '}');
}

static const char *what_is_known(const struct diagnosis *found)
{
    if (found->callback_is_due)
        return "The event has completed, but the driver has not called back.";
    if (found->opaque)
        return "All is flushed, but a command waits for something that the library cannot see.";
    if (found->incomplete)
        return "The library's records of this wait are incomplete.";
    return "All that the library saw is flushed, and no kernel is outstanding.";
}

void verdict_put_cause(struct writer *writer, const struct diagnosis *found)
{
    struct message *message = &writer->message;
    unsigned id = found->culprit;
    /* Only a mode that has tried its flushes and workarounds knows that they do not help. */
    const char *no_flush = options.inserts && !found->other_queue ? NO_FLUSH : "";
    message_string(message, "verdict", ids[found->verdict]);
    message_line(message, "  Cause: ");
    switch (found->verdict) {
    case HANG_UNFLUSHED:
        message_text(message, "queue %u has not been flushed%s.",
                     found->other_queue ? found->other_queue : id,
                     found->other_queue ? ", and may hold work that this needs" : "");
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
        if (polls_times(found))
            message_text(message, "everything is flushed, but the command has no times yet.");
        else
            message_text(message, "everything is flushed, so a kernel is stuck or slow.%s",
                         no_flush);
        break;
    case HANG_FAILED_EVENT:
        put_failure(writer, found);
        break;
    case HANG_ENDED_EVENT:
        message_text(message,
                     "the event completed long ago, and the thread does nothing else in OpenCL.");
        break;
    case HANG_FORKED:
        message_text(
            message,
            "this process was forked after OpenCL was in use, and no work has ended since.");
        break;
    case HANG_CALLBACK_RUNNING:
    case HANG_BLOCKS_IN_CALLBACK:
        put_callback(writer, found);
        break;
    case HANG_IN_CALL:
        message_text(message, "the call has not returned from the driver%s.",
                     found->step_count || found->kernel_count ? ""
                                                              : ", and the records show no reason");
        break;
    case HANG_BACKLOG:
        message_text(message,
                     "%" PRIu64
                     " launches have not been seen to end, so the device may only be busy.",
                     found->launches);
        break;
    case HANG_UNKNOWN:
        message_text(message, "unknown. %s", what_is_known(found));
    }
    message_line(message, "%s", "");
}
