/* The rules for a driver that needs no care: it may batch, but its clFlush returns at once wherever
 * it is called, and its clFinish is right. Most known drivers begin from these. */
#include "drivers/rules.h"
#include "model/event.h"

static enum flush_plan plan_flush(UNUSED const struct queue *queue)
{
    return FLUSH_HERE;
}

cl_int plain_flush(cl_command_queue handle, struct submission *submission)
{
    return submission->queue->driver->api->clFlush(handle);
}

bool flush_blindly_always(void)
{
    return true;
}

bool flush_blindly_if_no_gates(void)
{
    return !user_events_unset;
}

void plain_adapt(struct driver *driver)
{
    driver->operations = (struct operations){
        .guesses = GUESS_ALWAYS,
        .flushes_overlap = true,
        .plan_flush = plan_flush,
        .flush = plain_flush,
        .may_flush_blindly = flush_blindly_always,
        .enqueue_1_1 = enqueue_1_1,
    };
}

void plain_drop_workarounds(struct driver *driver)
{
    struct operations known = driver->operations;
    plain_adapt(driver);
    driver->operations.guesses = GUESS_NEVER;
    driver->operations.compiles_unasked = known.compiles_unasked;
    driver->operations.wait_skips_commands = known.wait_skips_commands;
    driver->operations.enqueue_1_1 = known.enqueue_1_1;
}
